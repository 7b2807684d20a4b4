/** The status of `as_launchd_job` when the command has not run, and never will. */
export const NO_LAUNCHD_JOB = 125;

/**
 * Defines `as_launchd_job COMMAND...` for a POSIX shell. It runs the command as a launchd job of its own, with
 * the caller's variables, descriptor limit and umask and no input, and gives its output and status.
 *
 * A daemon stays in the coalition of the app that started it, and macOS may end that when the app quits.
 * - Outside the desktop's session, as over SSH, there is no such app, and a job would add a tie to the desktop.
 * - The words and variables travel in a private file, and not in the plist, which any `launchctl print` shows.
 * - Whoever makes `claim` first decides whether the command runs, so a late job never runs it a second time.
 * - The job becomes the command, since macOS asks about protected folders in the name of a job's own program.
 * - The finished job stays loaded until logout: the server lives in its coalition.
 */
export const AS_LAUNCHD_JOB = `
as_launchd_job() (
  exec </dev/null
  [ "$(launchctl managername 2>/dev/null)" = Aqua ] || exit ${NO_LAUNCHD_JOB}
  job=$(mktemp -d /tmp/moorage-job.XXXXXXXX) || exit ${NO_LAUNCHD_JOB}
  trap 'rm -rf "$job"' EXIT
  label=app.moorage.tmux.\${job##*.}
  domain=gui/$(id -u)

  (
    names= words= count=0
    for word do
      count=$((count + 1)); name=MOORAGE_WORD_$count
      export "$name=$word"; names="$names $name"; words="$words \\"\\$$name\\""
    done
    echo "/bin/mkdir $job/claim || exit; exec >$job/out 2>$job/err"
    export -p
    echo "set --$words; unset$names; umask $(umask); ulimit -S -n $(ulimit -S -n)"
    echo 'exec "$@"'
  ) >"$job/run" || exit ${NO_LAUNCHD_JOB}
  printf '%s\\n' '<?xml version="1.0" encoding="UTF-8"?>' '<plist version="1.0"><dict>' \\
    "<key>Label</key><string>$label</string>" \\
    '<key>ProgramArguments</key><array><string>/usr/bin/env</string><string>-i</string>' \\
    "<string>/bin/sh</string><string>$job/run</string></array>" \\
    '<key>ProcessType</key><string>Interactive</string>' \\
    '<key>RunAtLoad</key><true/><key>AbandonProcessGroup</key><true/>' \\
    '</dict></plist>' >"$job/job.plist" && chmod 600 "$job/job.plist" || exit ${NO_LAUNCHD_JOB}

  tries=0
  launchctl bootstrap "$domain" "$job/job.plist" >/dev/null 2>&1 && tries=20
  until [ -d "$job/claim" ] || [ $((tries -= 1)) -lt 0 ]; do sleep 0.1; done
  if mkdir "$job/claim" 2>/dev/null; then
    launchctl bootout "$domain/$label" >/dev/null 2>&1
    exit ${NO_LAUNCHD_JOB}
  fi

  # A row has the pid, or a dash once the job has ended, and then its status, or minus its signal.
  while set -- $(launchctl list | grep -F "$label"); [ "\${1:--}" != - ]; do sleep 0.05; done
  [ -e "$job/out" ] || exit ${NO_LAUNCHD_JOB}
  cat "$job/out"; cat "$job/err" >&2
  case $2 in ''|*[!0-9]*|${NO_LAUNCHD_JOB}) exit 1;; *) exit "$2";; esac
)`;
