import type { Machine } from "../../machine/machine.ts";
import { runScript } from "../../support/programs.ts";
import type { Trace, Tracing } from "../agent.ts";
import { parseJson, UUID } from "../stores.ts";
import { linkByBirth, mayHaveBegun } from "./births.ts";

/** Codex holds a lock for each conversation that it has open, its subagents' too. */
export const lockedAmong = (files: string[]): string[] => [
  ...new Set(
    files.flatMap(
      (file) => (file.includes("/thread-writer-locks/") && UUID.exec(file.slice(-41))?.[0]) || [],
    ),
  ),
];

/** An id begins with the time at which it was made. */
const bornOf = (id: string) => ({ id, startedAt: Number.parseInt(id.replace("-", "").slice(0, 12), 16) });

/** Its first line goes on for many kilobytes. */
async function readHeads(machine: Machine, paths: string[]) {
  const script = `for file; do head -c 8000 "$file" | head -n 1 | tr -d '\\n'; echo; done 2>/dev/null`;
  const lines = (await runScript(machine, script, paths)).split("\n");
  return paths.map((path, index) => ({
    path,
    folder: parseJson(/"cwd":("(?:[^"\\]|\\.)*")/.exec(lines[index] ?? "")?.[1]),
    isSubagent: /"source":\{"subagent"/.test(lines[index] ?? ""),
  }));
}

/** Which of the conversations that the shared daemon holds is this terminal's. `titled` picks those that its title names. */
export async function traceThroughDaemon(
  machine: Machine,
  tracing: Tracing,
  titled: (ids: string[]) => Promise<string[]>,
): Promise<Trace> {
  const { process, peers, taken, ownFiles, daemonFiles, title } = tracing;
  const own = lockedAmong(ownFiles);
  if (own.length > 0) return { conversation: null, among: own };

  const heads = await readHeads(machine, [
    ...new Set(daemonFiles.filter((file) => /\/rollout-[^/]*\.jsonl$/.test(file))),
  ]);
  const headOf = (id: string) => heads.find(({ path }) => path.endsWith(`-${id}.jsonl`));
  const given = process.args.includes("resume") ? process.args.find((word) => UUID.test(word)) : undefined;
  const candidates = lockedAmong(daemonFiles)
    .map(bornOf)
    .filter((born) => {
      const head = headOf(born.id);
      if (born.id === given || taken.has(born.id)) return born.id === given;
      if (head) return head.folder === process.folder && !head.isSubagent;
      // One that has had no turn names no folder yet.
      const isOwn = mayHaveBegun(process.row.startedAt, born);
      const isLater = born.startedAt > process.row.startedAt;
      return isOwn || (isLater && !peers.some(({ startedAt }) => mayHaveBegun(startedAt, born)));
    });
  const prompted = candidates.flatMap(({ id }) => (headOf(id) ? id : []));
  const [named, another] = title.includes(" | ") && prompted.length > 0 ? await titled(prompted) : [];
  const trace =
    named && !another ? { conversation: named, among: [named] } : linkByBirth(candidates, tracing, given);
  return { ...trace, wasPrompted: prompted.includes(trace.conversation ?? "") };
}
