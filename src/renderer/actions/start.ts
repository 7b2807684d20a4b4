import type { SessionRef } from "../../protocol/names.ts";
import type { InputOf } from "../../protocol/operations.ts";
import type { Frame, Project } from "../../protocol/workspace.ts";
import type { Status } from "../supervisor/status.ts";
import { reportOnFailure } from "../ui/Message.tsx";
import type { Scope } from "../window/scope.ts";
import { askingForRoom } from "./room.ts";

async function start(scope: Scope, what: string, input: InputOf<"node.create">): Promise<void> {
  const travelTo = scope.navigation.travelLater();
  const reply = await askingForRoom(
    scope,
    { failure: `Could not start ${what}`, action: "Start anyway" },
    (force) => scope.call("node.create", { ...input, force }),
  );
  if (reply.ok) travelTo(reply);
}

export const addTerminal = (scope: Scope, projectId: string, frame?: Frame) =>
  start(scope, "a terminal", { place: { projectId }, frame });

export const addAgent = (scope: Scope, { id }: Project, agent: string) =>
  start(scope, "the agent", { place: { projectId: id }, agent });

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
