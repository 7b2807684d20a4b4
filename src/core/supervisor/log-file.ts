import { existsSync, mkdirSync, renameSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import pino from "pino";
import { VERSION } from "../../protocol/version.ts";
import type { Core } from "./core.ts";

const MAX_BYTES = 2 * 1024 * 1024;
const KEPT_FILES = 3;

/** Lines of JSON. Only the holder of the lock writes it, so nobody else moves the files. */
function openLog(path: string) {
  const append = (line: string) => {
    try {
      mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
      if ((statSync(path, { throwIfNoEntry: false })?.size ?? 0) > MAX_BYTES) {
        for (let age = KEPT_FILES; age > 0; age--) {
          const newer = age > 1 ? `${path}.${age - 1}` : path;
          if (existsSync(newer)) renameSync(newer, `${path}.${age}`);
        }
      }
      writeFileSync(path, line, { flag: "a", mode: 0o600 });
    } catch {
      // A full disk costs the line, and must not cost the supervisor.
    }
  };
  const options = {
    base: { pid: process.pid },
    timestamp: pino.stdTimeFunctions.isoTime,
    formatters: { level: (level: string) => ({ level }) },
  };
  return pino(options, { write: append });
}

/** Writes down what a resident supervisor does. Returns what to call as it stops. */
export function keepLogFile(core: Core): () => void {
  const log = openLog(core.profile.log);
  log.info({ version: VERSION.release }, "supervising");
  core.failed.listen((failure) => log.error(failure, "a task failed"));
  core.log.added.listen(({ action, ...event }) => log.info(event, action));
  core.machines.onEach(({ machine: { id, link } }) =>
    link.changed.listen(() => log.info({ machine: id, state: link.state, reason: link.reason }, "link")),
  );
  return () => log.info("stopped");
}
