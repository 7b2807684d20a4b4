import type { Trace, Tracing } from "../agent.ts";
import type { Candidate } from "../linking.ts";

export type Born = { id: string; startedAt: number };

/** A process's start is known to about a second, and an agent on a busy machine takes long to open its conversation. */
const [EARLY_MS, LATE_MS] = [2000, 30_000];

export const mayHaveBegun = (startedAt: number, born: Born): boolean =>
  born.startedAt > startedAt - EARLY_MS && born.startedAt < startedAt + LATE_MS;

/** For one that is linked by its screen where that can be read. A start may rewrite older files, which makes them no candidates. */
export function traceUnseen(candidates: Candidate[], tracing: Tracing, given: string | undefined): Trace {
  const { process, taken, isSeen } = tracing;
  const isSince = ({ startedAt, prompt }: Candidate) =>
    Math.max(startedAt, prompt?.at ?? 0) > process.row.startedAt - EARLY_MS;
  const possible = candidates.filter((each) => each.id === given || (!taken.has(each.id) && isSince(each)));
  const { conversation, among } = linkByBirth(possible, tracing, given);
  return { conversation: isSeen ? null : conversation, among, mayHaveLeft: true };
}

/**
 * For an agent that leaves no trace of its conversation, where no screen can be compared. `candidates` are all that it
 * may have written to, and `given` is the one in its arguments. It has one only if that began with it and with no other
 * agent in its folder, and every other candidate began with one of those others.
 */
export function linkByBirth(candidates: Born[], { process, peers }: Tracing, given?: string): Trace {
  const neighbours = peers.filter(({ folder }) => folder === process.folder);
  const isOthers = (born: Born) => neighbours.some(({ startedAt }) => mayHaveBegun(startedAt, born));
  const isOwn = (born: Born) => mayHaveBegun(process.row.startedAt, born);
  const possible = candidates.filter((born) => born.id === given || isOwn(born) || !isOthers(born));
  const among = [...new Set(possible.map(({ id }) => id))];
  const isSure =
    among.length === 1 && possible.some((born) => born.id === given || (isOwn(born) && !isOthers(born)));
  return { conversation: isSure ? (among[0] ?? null) : null, among };
}
