import { readFileSync, writeFileSync } from "node:fs";
import { delimiter } from "node:path";
import { userEnvironment } from "../core/machine/environment.ts";
import { runProgram } from "../core/machine/run-program.ts";

/** How long the window waits for the shell, and how long the shell may take to answer for the next start. */
const WAIT_MS = 5000;
const TIMEOUT_MS = 60_000;
const IMPORTED = /^(PATH|TMUX_TMPDIR)=(.+)$/gm;
/** Homebrew's on Apple silicon and on Intel, and MacPorts'. */
const MAC_FOLDERS = ["/opt/homebrew/bin", "/usr/local/bin", "/opt/local/bin"];

type Variables = Record<string, string>;

const parse = (text: string): Variables =>
  Object.fromEntries([...text.matchAll(IMPORTED)].map(([, name, value]) => [name, value]));

async function askShell(source: NodeJS.ProcessEnv, file: string): Promise<Variables | null> {
  const environment = userEnvironment(source);
  const shell = environment.SHELL ?? "/bin/sh";
  const flags = shell.endsWith("csh") ? ["-ic"] : ["-l", "-i", "-c"];
  const argv = [shell, ...flags, "/usr/bin/env"];
  const result = await runProgram(argv, { timeoutMs: TIMEOUT_MS }, environment).catch(() => null);
  const variables = parse(result?.stdout ?? "");
  if (!variables.PATH) return null;
  try {
    writeFileSync(
      file,
      Object.entries(variables)
        .map(([name, value]) => `${name}=${value}\n`)
        .join(""),
    );
  } catch {
    // A full disk must not keep the app from starting.
  }
  return variables;
}

function lastAnswer(file: string): Variables {
  try {
    return parse(readFileSync(file, "utf8"));
  } catch {
    return {};
  }
}

/**
 * Started from the Dock, an app lacks the login shell's `PATH`, which is where Homebrew's tmux is, and its
 * `TMUX_TMPDIR`, without which the app and the command line would see different sessions.
 * `file` keeps the shell's last answer, which serves when it is slow.
 */
export async function loginEnvironment(
  source: NodeJS.ProcessEnv,
  system: NodeJS.Platform,
  file: string,
  waitMs = WAIT_MS,
): Promise<NodeJS.ProcessEnv> {
  const startedFromTerminal = Boolean(source.TERM);
  if (startedFromTerminal || (system !== "darwin" && !source.XDG_CURRENT_DESKTOP)) return source;

  const late = new Promise<null>((resolve) => setTimeout(resolve, waitMs, null).unref());
  const environment = {
    ...source,
    ...((await Promise.race([askShell(source, file), late])) ?? lastAnswer(file)),
  };
  if (system !== "darwin") return environment;
  const folders = new Set([...(environment.PATH ?? "/usr/bin:/bin").split(delimiter), ...MAC_FOLDERS]);
  return { ...environment, PATH: [...folders].join(delimiter) };
}
