import { LOCAL } from "../../protocol/places.ts";
import type { Session } from "../../protocol/sessions.ts";
import type { TmuxSession } from "../machine/snapshot.ts";
import type { Layout } from "../store/layout.ts";
import { type NodetermIndex, readNodetermIndex } from "./nodeterm.ts";

export type Claimed = Pick<Session, "claim" | "title" | "project" | "nodeId">;

/** The one answer to who claims a session. Only the stamp means ours: a name can be anyone's. */
export class Claims {
  readonly #layout: Layout;
  readonly #environment: NodeJS.ProcessEnv;
  readonly #indexes = new Map<string, NodetermIndex>();

  constructor(layout: Layout, environment: NodeJS.ProcessEnv) {
    this.#layout = layout;
    this.#environment = environment;
  }

  /** Reads the other apps' indexes again, and returns what could not be read. */
  async refresh(machine: string): Promise<string[]> {
    const index = await readNodetermIndex(this.#environment, machine !== LOCAL);
    this.#indexes.set(machine, index);
    return index.doubts;
  }

  of(machine: string, { socket, life, name, stamp }: TmuxSession): Claimed {
    const node = this.#layout.nodeOf({ machine, socket, life });
    if (node)
      return {
        claim: "node",
        title: node.title,
        project: this.#layout.project(node.projectId).name,
        nodeId: node.id,
      };

    const index = this.#indexes.get(machine);
    const unclaimed = { title: stamp?.title || null, project: null, nodeId: null };
    const theirs = index?.claims.get(name);
    if (theirs || (stamp && stamp.profile !== this.#layout.profileId))
      return { ...unclaimed, ...theirs, claim: "other-app" };
    return { ...unclaimed, claim: stamp || index?.doubts.length === 0 ? "orphan" : "unknown" };
  }
}
