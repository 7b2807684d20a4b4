import type { RunId } from "../../protocol/names.ts";
import { quote } from "../support/programs.ts";
import { ENTER_PANE_SCOPE } from "./scope.ts";
import { RUN_VARIABLE } from "./stamp.ts";

export type Launch = {
  run: RunId;
  folder: string;
  /** Null for a plain shell. */
  command: string[] | null;
  /** Null for the user's login shell. */
  shell: string | null;
  variables: Record<string, string>;
  /** Shell code that runs before the login shell. */
  setup: string;
  resuming: boolean;
  /** A file to print first, and remove. */
  replay: string | null;
};

export const PAUSED_OPTION = "@moorage-paused";

/** The pane's exit status when its agent could not resume. */
export const RESUME_FAILED = 119;

/**
 * Runs a command so that Ctrl+C and Ctrl+Z cost neither the session nor the job, and then is a shell again.
 * An agent that fails soon after it was resumed leaves a dead pane instead, with its last words.
 * `attend` calls itself, because bash leaves every loop that it is in when a job stops.
 */
const launcher = (resuming: boolean) =>
  [
    "lives() { kill -0 %1 2>/dev/null; }",
    `paused() { [ "$(tmux display-message -p '#{${PAUSED_OPTION}}')" ]; }`,
    "attend() { while lives && paused; do sleep 1; done; if lives; then fg %1; status=$?; attend; fi; }",
    'set -m; trap : INT; began=$(date +%s); "$@"; status=$?; attend',
    ...(resuming
      ? [
          `[ $status = 0 ] || [ $status -gt 127 ] || [ $(($(date +%s) - began)) -gt 60 ] || exit ${RESUME_FAILED}`,
        ]
      : []),
    'exec "$SHELL" -l',
  ].join("; ");

/**
 * The first thing in every pane. It runs there, and not here, because only that machine knows which
 * locales and terminal types it has. The command travels in a variable, so the login shell, which may
 * be fish or csh, never parses it.
 *
 * Where `sh` is bash, the launcher must be interactive: otherwise Apple's bash 3.2 never sees its job stop,
 * and bash 5 exits when Ctrl+C ends it. `-p` keeps it from reading the file that `ENV` names.
 */
const BOOTSTRAP = `${ENTER_PANE_SCOPE}
[ -z "$2" ] || { cat -- "$2"; rm -f -- "$2"; }
cd -- "$1" || exit 1
eval "$3"
case \${LC_ALL:-\${LC_CTYPE:-$LANG}} in *[Uu][Tt][Ff]*8*) ;; *)
  utf8=$(locale -a 2>/dev/null | grep -iE '^(C|en_US)\\.utf-?8$' | tail -n 1)
  unset LC_ALL LC_CTYPE; export LANG="\${utf8:-C.UTF-8}";;
esac
if infocmp tmux-256color >/dev/null 2>&1; then TERM=tmux-256color; else TERM=screen-256color; fi
export TERM COLORTERM=truecolor
[ -n "$MOORAGE_LAUNCH" ] || exec "$SHELL" -l
case $SHELL in *csh) set -- -i;; *) set -- -l -i;; esac
exec "$SHELL" "$@" -c "exec /bin/sh \${BASH_VERSION:+-i -p} -c 'eval \\"\\$MOORAGE_LAUNCH\\"'"`;

/** The pane's command, as separate arguments, which tmux runs without a shell and without expanding formats. */
export function paneArgv({
  run,
  folder,
  command,
  shell,
  variables,
  setup,
  resuming,
  replay,
}: Launch): string[] {
  const assignments = Object.entries({
    ...variables,
    ...(shell && { SHELL: shell }),
    ...(command && {
      MOORAGE_LAUNCH: `unset MOORAGE_LAUNCH; set -- ${quote(...command)}; ${launcher(resuming)}`,
    }),
    [RUN_VARIABLE]: run,
  });
  const env = ["env", ...assignments.map((pair) => pair.join("="))];
  return [...env, "/bin/sh", "-c", BOOTSTRAP, "moorage", folder, replay ?? "", setup];
}
