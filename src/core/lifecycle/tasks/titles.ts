import { titleFor } from "../../accounting/gist.ts";
import { inSessionQueue, type MachineHandle } from "../../sessions/handle.ts";
import type { NodeStates } from "../../sessions/node-states.ts";
import type { Store } from "../../store/store.ts";
import type { Runs } from "../runs.ts";

export type TitleParts = Pick<Store, "layout" | "marks"> & { states: NodeStates; runs: Runs };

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
