import type { Listed } from "../../window/joined-sessions.ts";
import { isViewer } from "../../window/reach.ts";

/** In the order in which they are shown. */
export const GROUPS = {
  "needs-you": "Needs you",
  crashed: "Crashed",
  finished: "Finished and unread",
  alert: "Want your attention",
  "needs-owner": "Needs its owner",
  working: "Working",
  queued: "Queued",
  rest: "The rest",
};
export type Group = keyof typeof GROUPS;

/** Where a session belongs. The lowest rank of a group comes first. */
export type Placing = { key: string; group: Group; rank: number };

/** What else decides that: the nodes whose prompts cannot go on alone, and each one's place in its queue for room. */
export type Waiting = { stuck: Set<string | null>; places: Map<string | null, number> };

export type Line = { key: string; heading?: Group | "new" };

export function placingOf({ key, scope, status }: Listed, { stuck, places }: Waiting): Placing {
  const { nodeId, turn, unread, crashedAt, queued, workingSince, lastActiveAt } = status;
  const place = (group: Group, rank: number | null | undefined) => ({ key, group, rank: rank ?? 0 });
  const asking = isViewer(scope) ? "needs-owner" : "needs-you";
  if (turn === "needs-you") return place(asking, unread?.at ?? lastActiveAt);
  if (crashedAt) return place("crashed", crashedAt);
  if (stuck.has(nodeId)) return place(asking, unread?.at);
  if (turn === "working") return place("working", workingSince);
  if (unread?.kind === "finished") return place("finished", unread.at);
  if (unread?.kind === "alert") return place("alert", unread.at);
  if (queued > 0 || places.has(nodeId)) return place("queued", places.get(nodeId));
  return place("rest", -(lastActiveAt ?? 0));
}

const headingOf = (heading: Line["heading"]): Line => ({ key: `#${heading}`, heading });

export function linesOf(placings: Placing[]): Line[] {
  return (Object.keys(GROUPS) as Group[]).flatMap((group) => {
    const own = placings.filter((placing) => placing.group === group).sort((a, b) => a.rank - b.rank);
    return own.length > 0 ? [headingOf(group), ...own.map(({ key }) => ({ key }))] : [];
  });
}

/** Every line stays where it is, even one whose session has ended, and newcomers go below. */
export function heldLines(held: Line[], fresh: Line[]): Line[] {
  const known = new Set(held.map(({ key }) => key));
  const added = fresh.filter(({ key, heading }) => !heading && !known.has(key));
  if (added.length === 0) return held;
  return [...held, ...(held.some(({ heading }) => heading === "new") ? [] : [headingOf("new")]), ...added];
}
