import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, openSync, readSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import { codeOf } from "../../protocol/reply.ts";
import { shortFolder } from "../support/files.ts";
import { newId } from "../support/ids.ts";

/** One that still runs by then has started. */
const START_MS = 4000;
const MOST_BYTES = 1000;

/** Starts a program of this computer that may outlive us, and throws if it fails at once. */
export async function launchApp(program: string, args: string[], env: Record<string, string>): Promise<void> {
  // A file and not a pipe, which would break under it when we quit.
  const path = join(shortFolder(), `launch-${newId()}`);
  const said = openSync(path, "ax+", 0o600);
  try {
    rmSync(path);
    const child = spawn(program, args, { env, cwd: "/", detached: true, stdio: ["ignore", said, said] });
    child.unref();
    const exited = once(child, "exit").catch((error) => {
      throw new Error(`${program} could not run (${codeOf(error)}).`);
    });
    const [status, signal] = await Promise.race([exited, delay(START_MS, [0], { ref: false })]);
    if (status === 0) return;
    const bytes = Buffer.alloc(MOST_BYTES);
    const words = stripVTControlCharacters(
      bytes.toString("utf8", 0, readSync(said, bytes, 0, MOST_BYTES, 0)),
    ).trim();
    const ending = signal ? `${signal} ended it` : `it exited with status ${status}`;
    throw new Error(`${program} failed: ${words || `${ending}.`}`);
  } finally {
    closeSync(said);
  }
}
