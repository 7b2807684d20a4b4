import { statSync } from "node:fs";
import { codeOf } from "../../protocol/reply.ts";
import type { Pulse } from "./machine.ts";

/** Linux and macOS both note when a terminal is read or written, so none of this starts a program on either. */
export function localPulse(servers: () => number[], runTime: (pid: number) => number | null): Pulse {
  let lastRuns = "";
  return {
    usedAt(terminal) {
      try {
        const { atimeMs, mtimeMs } = statSync(terminal);
        return Math.max(atimeMs, mtimeMs);
      } catch {
        return null;
      }
    },
    exists(pid) {
      try {
        return process.kill(pid, 0);
      } catch (error) {
        return codeOf(error) !== "ESRCH";
      }
    },
    hasTmuxRested() {
      const [before, runs] = [lastRuns, servers().map(runTime)];
      lastRuns = runs.join();
      return runs.length > 0 && !runs.includes(null) && lastRuns === before;
    },
  };
}
