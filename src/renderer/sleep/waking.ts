import { create } from "zustand";
import { plural } from "../../protocol/format.ts";
import type { CanvasNode } from "../../protocol/workspace.ts";
import { call, callOrReport } from "../connection/connection.ts";
import { showToast } from "../ui/toasts.ts";
import { focusTerminal } from "../workspace/navigation.ts";

/** Why the last wake failed, by the run that it was to follow. A later run starts with no failure. */
export const useWakeFailures = create<Record<string, string | undefined>>(() => ({}));

const waking = new Set<string>();

/** For a node in view, which shows a failure itself. */
export async function wakeInPlace({ id: nodeId, session }: CanvasNode, how: { asShell?: true } = {}) {
  focusTerminal(nodeId);
  if (waking.has(session.life)) return;
  waking.add(session.life);
  useWakeFailures.setState({ [session.life]: undefined });
  const reply = await call("node.wake", { nodeId, ...how });
  waking.delete(session.life);
  if (!reply.ok) useWakeFailures.setState({ [session.life]: reply.reason });
}

export const wakeFromAfar = (nodeId: string, title: string) =>
  callOrReport(`Could not wake “${title}”`, "node.wake", { nodeId });

export async function wakeAll(nodeIds: string[]): Promise<void> {
  const reply = await callOrReport("Could not wake them", "nodes.wake", { nodeIds });
  if (!reply.ok) return;
  const { woken, left, reasons } = reply;
  showToast(
    left === 0
      ? { tone: "success", title: `Woke ${plural(woken, "session")}.` }
      : { tone: "warning", title: `Woke ${woken} of ${plural(woken + left, "session")}.`, details: reasons },
  );
}
