import { createStore, type StoreApi } from "zustand";
import type { Client } from "../../protocol/client.ts";
import type { Reply } from "../../protocol/reply.ts";
import type { Frame, Workspace } from "../../protocol/workspace.ts";

const sameFrame = (one: Frame, other: Frame | undefined) =>
  one.x === other?.x && one.y === other.y && one.width === other.width && one.height === other.height;

/** Frames that the user is changing, shown in place of the stored ones until the supervisor has them. */
export function createDrafts(
  workspace: Pick<StoreApi<Workspace>, "getState" | "subscribe">,
  call: Client["call"],
) {
  const drafts = createStore<Record<string, Frame>>(() => ({}));
  const saved = new Map<string, Frame>();
  const storedFrame = (nodeId: string) => workspace.getState().nodes.find(({ id }) => id === nodeId)?.frame;
  const frameOf = (nodeId: string) => drafts.getState()[nodeId] ?? storedFrame(nodeId);

  function drop(nodeId: string, frame: Frame): void {
    const { [nodeId]: draft, ...others } = drafts.getState();
    if (draft === frame) drafts.setState(others, true);
  }

  function change(nodeId: string, changes: Partial<Frame>): void {
    const before = frameOf(nodeId);
    if (!before) return;
    const { x, y, width, height } = { ...before, ...changes };
    const frame = {
      x: Math.round(x),
      y: Math.round(y),
      width: Math.round(width),
      height: Math.round(height),
    };
    drafts.setState({ [nodeId]: frame });
  }

  async function save(nodeIds: string[]): Promise<Reply> {
    const frames = drafts.getState();
    const moves = nodeIds.flatMap((nodeId) => (frames[nodeId] ? [{ nodeId, frame: frames[nodeId] }] : []));
    if (moves.length === 0) return { ok: true };
    const reply = await call("node.move", { moves });
    for (const { nodeId, frame } of moves) {
      if (!reply.ok || sameFrame(frame, storedFrame(nodeId))) drop(nodeId, frame);
      else saved.set(nodeId, frame);
    }
    return reply;
  }

  // Dropping a draft before the snapshot that holds it would show the old place for a moment.
  workspace.subscribe(() => {
    for (const [nodeId, frame] of saved) drop(nodeId, frame);
    saved.clear();
  });
  return { ...drafts, frameOf, change, save };
}
