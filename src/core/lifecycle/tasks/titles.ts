import { masked } from "../../accounting/mask.ts";
import { inSessionQueue, type MachineHandle } from "../../sessions/handle.ts";
import type { NodeStates } from "../../sessions/node-states.ts";
import type { Store } from "../../store/store.ts";
import type { Runs } from "../runs.ts";

export type TitleParts = Pick<Store, "layout" | "marks"> & { states: NodeStates; runs: Runs };

const TITLE_LENGTH = 60;
const GIST_LENGTH = 300;

/** On one line, and cut after a whole word where there is one. */
function shortened(text: string, length: number): string {
  const line = masked(text.trimStart().slice(0, 4 * length + 200))
    .replace(/[\s\p{Cc}\u202a-\u202e\u2066-\u2069]+/gu, " ")
    .trim();
  const letters = [...line];
  if (letters.length <= length) return line;
  return `${letters
    .slice(0, length)
    .join("")
    .replace(/ \S{0,15}$/u, "")}…`;
}

/** The start of a prompt, a reply or a question, for a list. */
export const gistOf = (text: string | null | undefined): string | null =>
  shortened(text ?? "", GIST_LENGTH) || null;

const titleFor = (task: string): string => shortened(task, TITLE_LENGTH);

export async function rename(
  { layout, states, runs }: TitleParts,
  handle: MachineHandle,
  nodeId: string,
  title: string,
) {
  const node = layout.node(nodeId);
  layout.saveNodes({ ...node, title });
  // The stamp's title is only for other profiles to show, so a session out of reach keeps the old one.
  await inSessionQueue(handle, node.session, async () => {
    const session = states.sessionOf(layout.node(nodeId));
    if (session) await handle.tmux.stamp(session, runs.stampOf(layout.node(nodeId)));
  }).catch(() => {});
}

/** A node that nobody has given a title has its task's. */
export function setTask(parts: TitleParts, handle: MachineHandle, nodeId: string, task: string): void {
  const { layout, marks } = parts;
  marks.set(nodeId, { task });
  const title = titleFor(task);
  if (marks.of(nodeId).isUntitled && layout.node(nodeId).title !== title)
    void rename(parts, handle, nodeId, title).catch(() => {});
}
