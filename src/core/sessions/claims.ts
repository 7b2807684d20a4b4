import { LOCAL } from "../../protocol/places.ts";
import type { Session } from "../../protocol/sessions.ts";
import type { TmuxSession } from "../machine/snapshot.ts";
import type { Core } from "../supervisor/core.ts";
import { readNodetermIndex } from "./nodeterm.ts";

export type Claimed = Pick<Session, "claim" | "title" | "project" | "nodeId">;
export type Claims = { of(session: TmuxSession): Claimed; doubts: string[] };

/** The one answer to who claims a session. Only the stamp means ours: a name can be anyone's. */
export async function readClaims({ layout, environment }: Core, machine: string): Promise<Claims> {
  const { claims, doubts } = await readNodetermIndex(environment, machine !== LOCAL);
  return {
    doubts,
    of({ socket, life, name, stamp }) {
      const node = layout.nodeOf({ machine, socket, life });
      if (node)
        return {
          claim: "node",
          title: node.title,
          project: layout.project(node.projectId).name,
          nodeId: node.id,
        };

      const unclaimed = { title: stamp?.title || null, project: null, nodeId: null };
      const theirs = claims.get(name);
      if (theirs || (stamp && stamp.profile !== layout.profileId))
        return { ...unclaimed, ...theirs, claim: "other-app" };
      return { ...unclaimed, claim: doubts.length > 0 && !stamp ? "unknown" : "orphan" };
    },
  };
}
