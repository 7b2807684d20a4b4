import { spawn } from "node:child_process";
import type { Readable } from "node:stream";
import { formatBytes, formatDuration } from "../../protocol/format.ts";
import type { RunOptions, RunResult } from "../support/programs.ts";

const MAX_OUTPUT_BYTES = 256 * 1024 * 1024;
/** A closing terminal hangs up twice: its shell does, and then the kernel. */
const HANGUPS = 2;

/**
 * A command may end the terminal that it runs in, so a program runs outside of that terminal's session.
 * A hangup can reach it only on its way out, before it has begun, and so it is started again.
 */
export async function runProgram(
  [program = "", ...args]: string[],
  options: RunOptions,
  env: Record<string, string>,
): Promise<RunResult> {
  for (let hangups = 0; ; hangups++) {
    const outcome = await runDetached(program, args, options, env);
    if (typeof outcome !== "string") return outcome;
    if (outcome !== "SIGHUP" || hangups === HANGUPS)
      throw new Error(`${program} could not run (${outcome}).`);
  }
}

/** Gives the result, or else the name of the signal or error that prevented one. `execFile` cannot detach. */
function runDetached(
  program: string,
  args: string[],
  { timeoutMs, input }: RunOptions,
  env: Record<string, string>,
): Promise<RunResult | string> {
  return new Promise((resolve, reject) => {
    const child = spawn(program, args, { env, cwd: "/", detached: true });
    function stop() {
      // Something that it left running may hold the pipes open.
      child.stdout.destroy();
      child.stderr.destroy();
      // A tmux client that hangs on a stopped server answers SIGTERM with status 0 and no output.
      child.kill("SIGKILL");
    }
    const timer = setTimeout(stop, timeoutMs);

    let bytes = 0;
    function collect(stream: Readable | undefined) {
      const chunks: Buffer[] = [];
      stream?.on("data", (chunk: Buffer) => {
        chunks.push(chunk);
        bytes += chunk.length;
        if (bytes > MAX_OUTPUT_BYTES) stop();
      });
      return () => Buffer.concat(chunks).toString();
    }
    const [stdout, stderr] = [collect(child.stdout), collect(child.stderr)];

    child.on("error", ({ code, message }: NodeJS.ErrnoException) => {
      clearTimeout(timer);
      if (code === "ENOENT") reject(new Error(`${program} is not installed, or is not on the PATH.`));
      else resolve(code ?? message);
    });
    child.on("close", (status, signal) => {
      clearTimeout(timer);
      if (bytes > MAX_OUTPUT_BYTES)
        reject(new Error(`${program} printed more than ${formatBytes(MAX_OUTPUT_BYTES)}.`));
      else if (child.killed)
        reject(new Error(`${program} did not answer within ${formatDuration(timeoutMs)}.`));
      else resolve(status === null ? String(signal) : { status, stdout: stdout(), stderr: stderr() });
    });
    // A program may exit without reading its input. Its status tells whether that was a failure.
    child.stdin?.on("error", () => {}).end(input);
  });
}
