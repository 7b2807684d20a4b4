import { create } from "zustand";
import type { Frame } from "../../protocol/workspace.ts";
import { callOrReport } from "../connection/connection.ts";
import { useWorkspace } from "../workspace/workspace.ts";

export const NODE_SIZE = {
  initial: { width: 720, height: 440 },
  least: { width: 280, height: 180 },
  most: { width: 6000, height: 6000 },
};

/** Frames that the user is changing, shown in place of the stored ones until the supervisor has them. */
export const useDrafts = create<Record<string, Frame>>(() => ({}));

const saved = new Map<string, Frame>();

const storedFrame = (nodeId: string) => useWorkspace.getState().nodes.find(({ id }) => id === nodeId)?.frame;

const sameFrame = (one: Frame, other: Frame | undefined) =>
  one.x === other?.x && one.y === other.y && one.width === other.width && one.height === other.height;

function dropDraft(nodeId: string, frame: Frame): void {
  const { [nodeId]: draft, ...others } = useDrafts.getState();
  if (draft === frame) useDrafts.setState(others, true);
}

export function draftFrame(nodeId: string, change: Partial<Frame>): void {
  const before = useDrafts.getState()[nodeId] ?? storedFrame(nodeId);
  if (!before) return;
  const { x, y, width, height } = { ...before, ...change };
  const frame = { x: Math.round(x), y: Math.round(y), width: Math.round(width), height: Math.round(height) };
  useDrafts.setState({ [nodeId]: frame });
}

export async function saveDrafts(nodeIds: string[]): Promise<void> {
  const drafts = useDrafts.getState();
  const moves = nodeIds.flatMap((nodeId) => (drafts[nodeId] ? [{ nodeId, frame: drafts[nodeId] }] : []));
  if (moves.length === 0) return;
  const reply = await callOrReport("Could not save the layout", "node.move", { moves });
  for (const { nodeId, frame } of moves) {
    if (!reply.ok || sameFrame(frame, storedFrame(nodeId))) dropDraft(nodeId, frame);
    else saved.set(nodeId, frame);
  }
}

// Dropping a draft before the snapshot that holds it would show the old place for a moment.
useWorkspace.subscribe(() => {
  for (const [nodeId, frame] of saved) dropDraft(nodeId, frame);
  saved.clear();
});
