import type { SessionRef } from "../../protocol/names.ts";
import type { InputOf } from "../../protocol/operations.ts";
import type { Frame, Project } from "../../protocol/workspace.ts";
import { newId } from "../supervisor/ids.ts";
import type { Status } from "../supervisor/status.ts";
import { reportOnFailure } from "../ui/Message.tsx";
import type { Scope } from "../window/scope.ts";
import { releaseKeyboard } from "../window/selection.ts";
import { takeComposition } from "./prompts.ts";
import { askingForRoom } from "./room.ts";

/** The node's id is chosen here, so that the very next key can be kept for it. */
async function start(
  scope: Scope,
  projectId: string,
  input: Pick<InputOf<"node.create">, "frame" | "agent">,
): Promise<void> {
  const { navigation, selection } = scope;
  const id = newId(4);
  selection.setState({ currentId: id });
  releaseKeyboard();
  navigation.travelTo({ nodeId: id, projectId }, { isNewShell: !input.agent });
  const reply = await askingForRoom(
    scope,
    { failure: `Could not start ${input.agent ? "the agent" : "a terminal"}`, action: "Start anyway" },
    (force) => scope.call("node.create", { ...input, id, place: { projectId }, force }),
  );
  if (reply.ok || scope.supervisor.nodeOf(id)) return;
  takeComposition(scope, id);
  // No other terminal gets the keyboard: the user may be in the middle of a line that was meant for this one.
  if (navigation.getState().focusNodeId === id) navigation.focusTerminal(null);
}

export const addTerminal = (scope: Scope, projectId: string, frame?: Frame) =>
  start(scope, projectId, { frame });

export const addAgent = (scope: Scope, { id }: Project, agent: string) => start(scope, id, { agent });

/** Gives an orphan a node: in the active project if that is on its machine. */
export function adopt({ navigation, call }: Scope, session: SessionRef) {
  const active = navigation.activeProject();
  const projectId = active?.machine === session.machine ? active.id : undefined;
  return call("session.adopt", { session, projectId });
}

export async function adoptOrReport(scope: Scope, { ref }: Status): Promise<void> {
  const travelTo = scope.navigation.travelLater();
  const reply = await adopt(scope, ref);
  if (reply.ok) travelTo(reply);
  else scope.toasts.show(reportOnFailure("Could not adopt the session", reply));
}
