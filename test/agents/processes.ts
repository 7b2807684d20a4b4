import { readFileSync } from "node:fs";
import { isRunning, type Sandbox, until } from "../support/sandbox.ts";

/** What runs in a sandbox, asked of the system and not of Moorage. */
export function processesIn(box: Sandbox): { pid: number; command: string }[] {
  return box
    .pids()
    .filter(isRunning)
    .flatMap((pid) => {
      try {
        return { pid, command: readFileSync(`/proc/${pid}/cmdline`, "utf8").replaceAll("\0", " ").trim() };
      } catch {
        return [];
      }
    });
}

export const pidOf = (box: Sandbox, command: RegExp): Promise<number> =>
  until(() => processesIn(box).find((each) => command.test(each.command))?.pid);
