import { userEnvironment } from "../core/machine/environment.ts";
import { runProgram } from "../core/machine/run-program.ts";

const TIMEOUT_MS = 5000;

/** Started from the Dock, an app lacks the login shell's `PATH`, which is where Homebrew's tmux is. */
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
  const path = /^PATH=(.+)$/m.exec(result?.stdout ?? "")?.[1];
  return path ? { ...process.env, PATH: path } : process.env;
}
