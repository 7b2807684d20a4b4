import type { CanvasNode } from "../../protocol/workspace.ts";
import type { StoredNode } from "../store/layout.ts";
import { Announcer } from "../support/announcer.ts";
import { whyNotResumed } from "../tmux/launcher.ts";
import { isRunning, type TmuxSession } from "../tmux/session.ts";
import type { Fleet } from "./handle.ts";
import type { OutOfMemory } from "./out-of-memory.ts";

/** What a shell exits with after its command got SIGKILL. A pane that got it itself has no status. */
const KILLED = 137;

/** A profile that takes longer may be asking for a passphrase, which must reach the terminal. */
const PROFILE_MS = 2000;

type Transition = "starting" | "ending";

/** A node's state is never stored. It follows from the work in hand and from what tmux last said. */
export class NodeStates {
  readonly changed = new Announcer();
  readonly #machines: Fleet;
  readonly #outOfMemory: OutOfMemory;
  readonly #transitions = new Map<string, Transition>();
  readonly #comingUpSince = new Map<string, number>();

  constructor(machines: Fleet, outOfMemory: OutOfMemory) {
    this.#outOfMemory = outOfMemory;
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

  /** For the time from a start or a wake until its agent is ready. */
  async whileComingUp<Result>(nodeId: string, work: () => Promise<Result>): Promise<Result> {
    this.#comingUpSince.set(nodeId, performance.now());
    this.changed.announce();
    try {
      return await work();
    } finally {
      this.#comingUpSince.delete(nodeId);
      this.changed.announce();
    }
  }

  isComingUp(node: StoredNode): boolean {
    const since = this.#comingUpSince.get(node.id);
    if (since === undefined) return false;
    return (
      performance.now() - since < PROFILE_MS ||
      !this.sessionOf(node)?.panes.some(({ isLaunching }) => isLaunching)
    );
  }

  isChanging(nodeId: string): boolean {
    return this.#transitions.has(nodeId);
  }

  /** It runs, or is about to. */
  isAwake(node: StoredNode): boolean {
    return ["starting", "live"].includes(this.of(node).state);
  }

  /** Its session as last listed. */
  sessionOf({ session }: StoredNode): TmuxSession | null {
    return this.#machines.get(session.machine).observer.sessionOf(session);
  }

  of(node: StoredNode): Pick<CanvasNode, "state" | "note"> {
    const transition = this.#transitions.get(node.id);
    const { machine, observer } = this.#machines.get(node.session.machine);
    const listing = observer.listings?.[node.session.socket];
    if (!transition && machine.link.reason) return { state: "unreachable", note: machine.link.reason };
    if (transition || !listing) return { state: transition ?? "starting", note: null };
    if (!listing.ok) return { state: "unreachable", note: listing.reason };

    const session = this.sessionOf(node);
    if (!session)
      return {
        state: "asleep",
        note: node.sleep?.reason ?? "Its session was ended outside Moorage, or the machine restarted.",
      };
    if (isRunning(session)) return { state: "live", note: null };
    const status = session.deadPanes[0]?.exitStatus;
    const [cause, conversation] = [
      node.resumption && whyNotResumed(status ?? null),
      node.resumption?.conversation,
    ];
    if (cause)
      return {
        state: "exited",
        note: conversation ? `${cause} The conversation ${conversation} is kept.` : cause,
      };
    if ((status ?? KILLED) === KILLED && this.#outOfMemory.happenedTo(session.run))
      return { state: "exited", note: "It ran out of memory, and the kernel killed it." };
    return {
      state: "exited",
      note: status ? `The shell exited with status ${status}.` : "The shell exited.",
    };
  }
}
