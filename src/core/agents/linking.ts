import type { Finding, Search } from "./agent.ts";
import { lettersOf } from "./screen.ts";

/** A conversation in an agent's folder that was written since that agent began, or that it was known to have. */
export type Candidate = {
  id: string;
  startedAt: number;
  isEmpty: boolean;
  /** Its last prompt, with its time, and the reply to that. */
  prompt: { text: string; at: number } | null;
  reply: string | null;
};

const SAMPLE = 60;
/** Enough to hold a prompt above its reply. */
const LINES_ABOVE = 500;
/** tmux counts whole seconds. */
const SECOND_MS = 1000;

/**
 * For agents that leave no trace of which process has which conversation. One is theirs only if it is the single one
 * that agrees with their pane, in what was said last and when.
 */
export async function linkByPane(candidates: Candidate[], search: Search): Promise<Finding> {
  const { known, taken, process, lastOutputAt } = search;
  const free = candidates.filter(({ id }) => id === known || !taken.has(id));
  if (free.every(({ isEmpty }) => isEmpty)) return { conversation: null, wasPrompted: false };

  // Clearing a screen leaves its text in the scrollback, so the end of a conversation has to be in sight.
  const [inSight = "", above = ""] = (await Promise.all([0, LINES_ABOVE].map(search.readPane))).map(
    lettersOf,
  );
  const agreeing = free.filter(({ id, prompt, reply }) => {
    if (!prompt || (id !== known && prompt.at > lastOutputAt + SECOND_MS)) return false;
    const [asked, answered] = [
      lettersOf(prompt.text).slice(0, SAMPLE),
      lettersOf(reply ?? "").slice(-SAMPLE),
    ];
    const holds = (text: string, sample: string) => sample !== "" && text.includes(sample);
    if (id === known) return holds(inSight, asked) || holds(inSight, answered);
    return answered ? holds(inSight, answered) && holds(above, asked) : holds(inSight, asked);
  });
  // Only one that began after its last prompt can have followed the one that it had.
  const own = agreeing.find(({ id }) => id === known);
  if (own && agreeing.every(({ startedAt }) => startedAt <= (own.prompt?.at ?? 0)))
    return { conversation: own.id };
  const ownBorn = agreeing.filter(({ id, startedAt }) => id === known || startedAt >= process.row.startedAt);
  const [only, another] = agreeing.length > 1 ? ownBorn : agreeing;
  return { conversation: only && !another ? only.id : null };
}
