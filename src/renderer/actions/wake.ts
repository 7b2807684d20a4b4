import { plural } from "../../protocol/format.ts";
import type { CanvasNode } from "../../protocol/workspace.ts";
import type { Scope } from "../window/scope.ts";
import { askingForRoom } from "./room.ts";

/** For a node in view, which shows a failure itself, and asks there if it does not fit: a dialog would take the keys that woke it. */
export async function wakeInPlace(
  scope: Scope,
  node: CanvasNode,
  how?: { asShell: true } | { folder: string } | { force: true },
) {
  const [{ id: nodeId, session }, title] = [node, scope.supervisor.nameOf(node)];
  scope.navigation.focusTerminal(nodeId);
  const { wakes } = scope.supervisor;
  if (wakes.getState()[session.run] === "under-way") return;
  wakes.setState({ [session.run]: "under-way" });
  const reply = await scope.call("node.wake", { nodeId, ...how });
  wakes.setState({ [session.run]: reply });
  // Once its terminal is up, the node has no place for these.
  const isLive = scope.supervisor.workspace
    .getState()
    ?.nodes.some(({ id, state }) => id === nodeId && state === "live");
  const details = reply.ok ? reply.warnings : isLive ? [reply.reason] : [];
  if (details.length > 0)
    scope.toasts.show({
      tone: "warning",
      title: reply.ok ? `Woke “${title}”.` : `“${title}” is not ready.`,
      details,
    });
}

export async function wakeAsShell(scope: Scope, node: CanvasNode): Promise<void> {
  const agreed = await scope.confirmation.ask({
    about: "risk",
    title: `Open a shell in “${scope.supervisor.nameOf(node)}”?`,
    summary: `The node lets go of its conversation with ${node.conversation?.label}, which you can still resume from the recently ended.`,
    action: "Open a shell",
  });
  if (agreed) await wakeInPlace(scope, node, { asShell: true });
}

export const wakeOrAsk = (scope: Scope, nodeId: string, failure: string) =>
  askingForRoom(scope, { failure, action: "Wake anyway" }, (force) =>
    scope.call("node.wake", { nodeId, force }),
  );

export const wakeOrReport = (scope: Scope, nodeId: string, title: string) =>
  wakeOrAsk(scope, nodeId, `Could not wake “${title}”`);

export async function wakeAll({ supervisor, callOrReport, toasts }: Scope, only?: string[]): Promise<void> {
  const asleep = supervisor.workspace
    .getState()
    .nodes.flatMap(({ id, state }) => (state === "asleep" ? id : []));
  const reply = await callOrReport("Could not wake them", "node.wakeAll", { nodeIds: only ?? asleep });
  if (!reply.ok) return;
  const { woken, left, reasons } = reply;
  toasts.show(
    left === 0 && reasons.length === 0
      ? { tone: "success", title: `Woke ${plural(woken, "session")}.` }
      : { tone: "warning", title: `Woke ${woken} of ${plural(woken + left, "session")}.`, details: reasons },
  );
}
