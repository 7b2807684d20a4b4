import type { SessionView } from "../sessions/view.ts";

const MINUTE_MS = 60_000;
const DAY_MS = 24 * 60 * MINUTE_MS;
const MOST_VISITS = 8;
/** Two visits are a question and its follow-up. Each further one is a habit, and counts as this much more recent. */
const HABIT_MS = 10 * MINUTE_MS;

/** The times at which a node was come back to, with one more. Several turns in a row are one visit. */
export function withVisit(visits: number[], wasLastUsed: boolean, now: number): number[] {
  const goesOn = wasLastUsed && now - (visits.at(-1) ?? 0) < 5 * MINUTE_MS;
  return [...(goesOn ? visits.slice(0, -1) : visits), now].slice(-MOST_VISITS);
}

const recencyOf = ({ lastActiveAt, visits }: SessionView, now: number): number =>
  (lastActiveAt ?? 0) + HABIT_MS * Math.max(0, visits.filter((at) => now - at < DAY_MS).length - 2);

/** Agents go before plain shells. Among each, the least recently used goes first, unless it is often returned to. */
export const inSleepingOrder = (sessions: readonly SessionView[], now: number): SessionView[] =>
  sessions.toSorted(
    (a, b) => Number(Boolean(b.agent)) - Number(Boolean(a.agent)) || recencyOf(a, now) - recencyOf(b, now),
  );

/** The first of these that together reach the amount, less any that a later one has made needless. */
export function fewestFor<Thing>(bytes: number, things: Thing[], bytesOf: (thing: Thing) => number): Thing[] {
  let missing = bytes;
  const taken: Thing[] = [];
  for (const thing of things) {
    if (missing <= 0) break;
    taken.push(thing);
    missing -= bytesOf(thing);
  }
  const needed = taken.toReversed().filter((thing) => {
    const isNeedless = bytesOf(thing) <= -missing;
    if (isNeedless) missing += bytesOf(thing);
    return !isNeedless;
  });
  return needed.toReversed();
}
