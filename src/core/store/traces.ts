import { existsSync, readFileSync } from "node:fs";
import { z } from "zod";
import type { ProcessIdentity } from "../../protocol/names.ts";
import { LOCAL } from "../../protocol/places.ts";
import { withCopy } from "./database.ts";
import { Layout } from "./layout.ts";
import { isLocked } from "./lock.ts";
import type { ProfileFiles } from "./profile-files.ts";
import type { Database } from "./sqlite.ts";
import { type Summary, summaryOf } from "./summary.ts";

/** What a profile with no owner holds about the machine that has been using it. */
export type Traces = {
  summary: Summary | null;
  /** Newest first, each with the time at which its session began. */
  processes: (ProcessIdentity & { openedAt: number })[];
  /** Of its nodes that were not put to sleep. A session that nothing has listed yet has left only this. */
  runs: string[];
  /** When the idle clocks were last saved, and how long that machine had then been up. */
  clocks: { wall: number; awake: number } | null;
  /** Its lock is held, and the supervisor that its log names is no process of this machine. */
  isServedElsewhere: boolean;
};

const MOST_PROCESSES = 200;
const Clocks = z.object({ wall: z.number(), awake: z.number() });
const LogLine = z.object({ pid: z.int().positive(), msg: z.string() });

function isServedElsewhere({ lock, log }: ProfileFiles): boolean {
  if (!existsSync(log) || !isLocked(lock)) return false;
  let last: z.infer<typeof LogLine>;
  try {
    last = LogLine.parse(JSON.parse(readFileSync(log, "utf8").trimEnd().split("\n").at(-1) ?? ""));
  } catch {
    return false;
  }
  if (last.msg === "stopped") return false;
  try {
    process.kill(last.pid, 0);
    return last.pid === process.pid;
  } catch {
    return true;
  }
}

function tracesIn(database: Database): Omit<Traces, "isServedElsewhere"> {
  const layout = new Layout(database);
  const clocks = layout.meta("activity");
  return {
    summary: summaryOf(layout),
    runs: layout
      .nodes()
      .flatMap(({ session, sleep }) => (session.machine === LOCAL && !sleep ? session.run : [])),
    processes: database
      .prepare<[string, number], Traces["processes"][number]>(
        `SELECT boot, pid, start, opened_at AS openedAt FROM ledger_processes JOIN ledger_sessions USING (machine, life)
         WHERE machine = ? ORDER BY opened_at DESC, start LIMIT ?`,
      )
      .all(LOCAL, MOST_PROCESSES),
    clocks: clocks ? Clocks.parse(JSON.parse(clocks)) : null,
  };
}

/** A database that cannot be read leaves none. Whoever then opens the profile is told what is wrong with it. */
export function readTraces(files: ProfileFiles): Traces {
  const none = {
    summary: null,
    processes: [],
    runs: [],
    clocks: null,
    isServedElsewhere: isServedElsewhere(files),
  };
  if (!existsSync(files.database)) return none;
  try {
    return { ...none, ...withCopy(files.database, tracesIn) };
  } catch {
    return none;
  }
}
