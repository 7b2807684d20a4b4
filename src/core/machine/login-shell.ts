import { dirname } from "node:path";
import { newId } from "../support/ids.ts";
import { quote, type Runner, runScript } from "../support/programs.ts";
import { userEnvironment } from "./environment.ts";
import { runProgram } from "./run-program.ts";

const PROBE = `/bin/sh -c 'eval "$MOORAGE_PROBE"'`;

/**
 * A profile that puts another shell in its own place loses the command, and that shell reads its input instead.
 * So the input starts that shell once more, with its own profile and the command.
 */
const HANDED_OVER = `shell=$(readlink /proc/$PPID/exe 2>/dev/null || ps -o comm= -p $PPID)
printf '%s\\n' "$MOORAGE_ASK" | "\${shell#-}" -i -c "$MOORAGE_ASK"`;

/** Many profiles start tmux unless they are in it, as every pane is. */
const SCRIPT = `export MOORAGE_PROBE="$1" MOORAGE_ASK="$2" MOORAGE_AGAIN="$3" TMUX=/dev/null,0,0
case $SHELL in *csh) set -- -i;; *) set -- -l -i;; esac
cd && echo "/bin/sh -c 'eval \\"\\$MOORAGE_AGAIN\\"'; exit" | "\${SHELL:-/bin/sh}" "$@" -c "$MOORAGE_ASK"; exit 0`;

/** Runs a POSIX script with the variables of the user's interactive login shell, and returns the lines that it printed. */
export async function askLoginShell(machine: Runner, script: string): Promise<string[]> {
  const fence = newId();
  const output = await runScript(machine, SCRIPT, [
    `echo; echo ${fence}; ${script}\necho ${fence}`,
    `exec ${PROBE}`,
    HANDED_OVER,
  ]);
  const [, answer, end] = output.replaceAll("\r\n", "\n").split(`${fence}\n`);
  if (answer === undefined || end === undefined)
    throw new Error(
      "The login shell did not tell its PATH. Its profile may start another program in its place.",
    );
  return answer.split("\n").filter(Boolean);
}

/** A script that gives the shell which runs it these variables of the user's interactive login shell, where that has them. */
export function importFromLoginShell(names: string[]): string {
  const fence = newId();
  const probe = `echo; ${names.map((name) => `printf '${fence} %s\\n' "${name}=$${name}"`).join("; ")}; echo ${fence}.`;
  const ask = quote("/bin/sh", "-c", SCRIPT, "sh", probe, `exec ${PROBE}`, HANDED_OVER);
  // sed leaves at the last line, since a job that the profile has started may keep the pipe open.
  return `told=$(${ask} </dev/null 2>/dev/null | sed -n 's/^${fence} //p;/^${fence}[.]/q')
while IFS= read -r pair; do case $pair in *=?*) export "$pair";; esac; done <<${fence}
$told
${fence}`;
}

/** The folder in which this computer's login shell finds a program. Null if it does not, or does not answer. */
export async function loginFolderOf(program: string, source: NodeJS.ProcessEnv): Promise<string | null> {
  const here: Runner = { run: (argv, options) => runProgram(argv, options, userEnvironment(source)) };
  const [path] = await askLoginShell(here, `command -v ${program}`).catch(() => []);
  return path?.startsWith("/") ? dirname(path) : null;
}

/** Throws unless the shell that a setting names can be run. A terminal would only tell the status that it died with. */
export async function assertShellRuns(machine: Runner, shell: string): Promise<void> {
  if (await runScript(machine, '[ -f "$1" ] && [ -x "$1" ] || echo missing', [shell]))
    throw new Error(`The shell ${shell} does not exist, or cannot be run. Choose another as terminal.shell.`);
}
