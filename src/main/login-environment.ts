import { userEnvironment } from "../core/machine/environment.ts";
import { runProgram } from "../core/machine/run-program.ts";

const TIMEOUT_MS = 5000;
const IMPORTED = /^(PATH|TMUX_TMPDIR)=(.+)$/gm;

/**
 * Started from the Dock, an app lacks the login shell's `PATH`, which is where Homebrew's tmux is, and its
 * `TMUX_TMPDIR`, without which the app and the command line would see different sessions.
 */
export async function loginEnvironment(): Promise<NodeJS.ProcessEnv> {
  const startedFromTerminal = Boolean(process.env.TERM);
  if (startedFromTerminal || (process.platform !== "darwin" && !process.env.XDG_CURRENT_DESKTOP))
    return process.env;

  const environment = userEnvironment(process.env);
  const shell = environment.SHELL ?? "/bin/sh";
  const flags = shell.endsWith("csh") ? ["-ic"] : ["-l", "-i", "-c"];
  const result = await runProgram(
    [shell, ...flags, "/usr/bin/env"],
    { timeoutMs: TIMEOUT_MS },
    environment,
  ).catch(() => null);
  const imported = [...(result?.stdout ?? "").matchAll(IMPORTED)].map(([, name, value]) => [name, value]);
  return { ...process.env, ...Object.fromEntries(imported) };
}
