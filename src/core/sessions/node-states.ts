import type { CanvasNode } from "../../protocol/workspace.ts";
import { livePanes, type TmuxSession } from "../machine/snapshot.ts";
import type { StoredNode } from "../store/layout.ts";
import { Announcer } from "../support/announcer.ts";
import type { Machines } from "./machines.ts";

type Transition = "starting" | "ending";

/** A node's state is never stored. It follows from the work in hand and from what tmux last said. */
export class NodeStates {
  readonly changed = new Announcer();
  readonly #machines: Machines;
  readonly #transitions = new Map<string, Transition>();

  constructor(machines: Machines) {
    this.#machines = machines;
  }

  async during<Result>(
    nodeId: string | undefined,
    transition: Transition,
    work: () => Promise<Result>,
  ): Promise<Result> {
    if (!nodeId) return work();
    this.#transitions.set(nodeId, transition);
    this.changed.announce();
    try {
      return await work();
    } finally {
      this.#transitions.delete(nodeId);
      this.changed.announce();
    }
  }

  /** Its session as last listed. */
  sessionOf({ session }: StoredNode): TmuxSession | null {
    const listing = this.#machines.get(session.machine).observer.listings?.[session.socket];
    return (listing?.ok && listing.sessions.find(({ life }) => life === session.life)) || null;
  }

  of(node: StoredNode): Pick<CanvasNode, "state" | "note"> {
    const transition = this.#transitions.get(node.id);
    const listing = this.#machines.get(node.session.machine).observer.listings?.[node.session.socket];
    if (transition || !listing) return { state: transition ?? "starting", note: null };
    if (!listing.ok) return { state: "unreachable", note: listing.reason };

    const session = this.sessionOf(node);
    if (!session)
      return { state: "asleep", note: "Its session was ended outside Moorage, or the machine restarted." };
    if (livePanes(session).length > 0) return { state: "live", note: null };
    const status = session.panes[0]?.exitStatus;
    return {
      state: "exited",
      note: status ? `The shell exited with status ${status}.` : "The shell exited.",
    };
  }
}
