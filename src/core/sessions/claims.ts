import type { Session } from "../../protocol/sessions.ts";
import type { Machine } from "../machine/machine.ts";
import type { Layout, StoredNode } from "../store/layout.ts";
import type { TmuxSession } from "../tmux/session.ts";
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
  async refresh({ id, can }: Machine): Promise<string[]> {
    const index = await readNodetermIndex(this.#environment, !can.seeProfile);
    this.#indexes.set(id, index);
    return index.doubts;
  }

  of(machine: string, { socket, run, name, stamp }: TmuxSession): Claimed {
    const node = this.#layout.nodeOf({ machine, socket, run });
    if (node) return this.ofNode(node);

    const index = this.#indexes.get(machine);
    const unclaimed = { title: stamp?.title || null, project: null, nodeId: null };
    const theirs = index?.claims.get(name);
    if (theirs || (stamp && stamp.profile !== this.#layout.profileId))
      return { ...unclaimed, ...theirs, claim: "other-app" };
    return { ...unclaimed, claim: stamp || index?.doubts.length === 0 ? "orphan" : "unknown" };
  }

  ofNode({ id, title, projectId }: StoredNode): Claimed {
    return { claim: "node", title, project: this.#layout.project(projectId).name, nodeId: id };
  }
}
