import { execFile } from "node:child_process";
import { formatDuration } from "../../protocol/format.ts";
import type { RunOptions, RunResult } from "./machine.ts";

const MAX_OUTPUT_BYTES = 256 * 1024 * 1024;

export function runProgram(
  [program = "", ...args]: string[],
  { timeoutMs, input }: RunOptions,
  env: Record<string, string>,
): Promise<RunResult> {
  return new Promise((resolve, reject) => {
    // A tmux client that hangs on a stopped server answers SIGTERM with status 0 and no output.
    const options = {
      env,
      cwd: "/",
      timeout: timeoutMs,
      killSignal: "SIGKILL",
      maxBuffer: MAX_OUTPUT_BYTES,
    } as const;
    const child = execFile(program, args, options, (error, stdout, stderr) => {
      if (child.killed) reject(new Error(`${program} did not answer within ${formatDuration(timeoutMs)}.`));
      else if (!error) resolve({ status: 0, stdout, stderr });
      else if (typeof error.code === "number") resolve({ status: error.code, stdout, stderr });
      else if (error.code === "ENOENT")
        reject(new Error(`${program} is not installed, or is not on the PATH.`));
      else reject(new Error(`${program} could not run (${error.signal ?? error.code}).`));
    });
    // A program may exit without reading its input. Its status tells whether that was a failure.
    child.stdin?.on("error", () => {}).end(input);
  });
}

/** The output of a program that had to succeed. */
export function outputOf(program: string, { status, stdout, stderr }: RunResult): string {
  if (status !== 0)
    throw new Error(`${program} failed: ${stderr.trim() || `it exited with status ${status}`}`);
  return stdout;
}
