import type { Session } from "../../protocol/sessions.ts";
import type { TmuxSession } from "../machine/snapshot.ts";
import type { Layout } from "../store/layout.ts";

export type Claimed = Pick<Session, "claim" | "title" | "project" | "nodeId">;

/** Who claims a session. Only the stamp means ours: a name can be anyone's. */
export function claimOf(machine: string, session: TmuxSession, layout: Layout): Claimed {
  const node = layout.nodeOf({ machine, socket: session.socket, life: session.life });
  if (node)
    return {
      claim: "node",
      title: node.title,
      project: layout.project(node.projectId).name,
      nodeId: node.id,
    };

  const { stamp } = session;
  const claim = stamp && stamp.profile !== layout.profileId ? "other-app" : "orphan";
  return { claim, title: stamp?.title || null, project: null, nodeId: null };
}
