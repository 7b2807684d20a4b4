import { nameOf } from "../../protocol/format.ts";
import { attempt } from "../../protocol/reply.ts";
import type { AgentLibrary } from "../agents/library.ts";
import { recognise } from "../agents/recognise.ts";
import type { RunningAgent } from "../agents/running-agent.ts";
import type { CommandLine } from "../machine/machine.ts";
import type { MachineHandle } from "../sessions/handle.ts";
import type { NodeStates } from "../sessions/node-states.ts";
import { resumptionsOf, type StoredNode } from "../store/layout.ts";
import type { Resumption } from "../store/resumption.ts";
import type { Store } from "../store/store.ts";
import { Cache } from "../support/caches.ts";
import { systemClock } from "../support/clock.ts";
import type { TmuxSession } from "../tmux/session.ts";
import { assertNotOpenOutside, openOutside } from "./outside/holders.ts";

type Parts = Pick<Store, "layout" | "otherProfiles"> & { states: NodeStates; agents: AgentLibrary };

/** A search asks with every key. A resume always looks afresh. */
const OUTSIDE_LIFETIME_MS = 3000;

/** Who has a conversation open. It must never be open twice. */
export class Conversations {
  readonly #parts: Parts;
  readonly #outside = new Cache<string[]>(systemClock, OUTSIDE_LIFETIME_MS);

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Two nodes hold one conversation when it is resumed by hand while its own node sleeps. The awake one counts. */
  nodeWith(conversation: string): StoredNode | undefined {
    const nodes = this.#nodesWith(conversation);
    return nodes.find((node) => this.#parts.states.isAwake(node)) ?? nodes[0];
  }

  /** Those that an agent has open on that machine, or is about to. A warning tells if some may be missing. */
  async openOn({ machine, observer, tracker, outside }: MachineHandle) {
    const { layout, states } = this.#parts;
    const running = observer.sessions.flatMap(({ run }) => tracker.agentsOf(run));
    const awake = layout.nodes().flatMap((node) => (states.isAwake(node) ? resumptionsOf(node) : []));
    const inside = [...running, ...awake].flatMap(({ conversation }) => conversation ?? []);
    const others = await attempt(async () => ({
      ids: await this.#outside.get(machine.id, () => openOutside(outside)),
    }));
    return {
      open: new Set([...inside, ...(others.ok ? others.ids : [])]),
      warnings: others.ok
        ? []
        : [`It is not known which conversations are open outside Moorage. ${others.reason}`],
    };
  }

  /** Throws if another node has this one's conversation, even one whose agent has no process yet. */
  assertNoAwakeTwin(node: StoredNode): void {
    const twin = resumptionsOf(node)
      .flatMap(({ conversation }) => (conversation ? this.#nodesWith(conversation) : []))
      .find(
        (other) =>
          other.id !== node.id &&
          other.session.machine === node.session.machine &&
          this.#parts.states.isAwake(other),
      );
    if (twin)
      throw new Error(
        `That conversation is open in the session ${this.#parts.layout.mention(twin.session)}.`,
      );
  }

  /** Throws if an agent that has not told its conversation may have this one open. */
  assertNoneUntold({ machine, observer, tracker }: MachineHandle, { agent, folder }: Resumption): void {
    const mayHave = (running: RunningAgent) =>
      running.agent.name === agent &&
      !running.conversation &&
      running.turn === "working" &&
      running.process?.folder === folder;
    const session = observer.sessions.find(({ run }) => tracker.agentsOf(run).some(mayHave));
    if (session)
      throw new Error(
        `That conversation may be the one that is at work in the session ${this.#parts.layout.mention({ ...session, machine: machine.id })}. Try again when its turn has ended.`,
      );
  }

  /** Throws if any process has the conversation open, in tmux or outside it. So does a machine that cannot say. */
  async assertNotOpen(
    handle: MachineHandle,
    resumption: Resumption & { conversation: string },
  ): Promise<void> {
    const { machine, tracker } = handle;
    const { conversation } = resumption;
    const agent = this.#parts.agents.named(resumption.agent);
    if (machine.can.seeProfile) this.#assertNotOpenElsewhere(conversation);
    const [processes, holders] = await Promise.all([
      machine.commandLines(),
      agent.integration?.holders?.(machine, resumption, conversation),
      tracker.refresh(),
    ]);
    const session = sessionWith(handle, conversation);
    if (session)
      throw new Error(
        `That conversation is open in the session ${this.#parts.layout.mention({ ...session, machine: machine.id })}.`,
      );

    // An agent that says what it has open is believed over its arguments, which `/clear` leaves stale.
    const claims = ({ pid, argv }: CommandLine) =>
      holders?.includes(pid) ?? argv.some((word) => word.endsWith(conversation));
    const holder = processes.find((process) => claims(process) && recognise([agent], process));
    if (holder)
      throw new Error(
        `That conversation is open in another ${agent.label} (pid ${holder.pid}). Go on there, or end it first.`,
      );
    const inside = new Set(
      handle.observer.sessions.flatMap(({ run }) => handle.observer.membersOf(run).map(({ pid }) => pid)),
    );
    if (!holders && processes.some((process) => !inside.has(process.pid) && recognise([agent], process)))
      await assertNotOpenOutside(handle.outside, resumption, this.nodeWith(conversation)?.sleep?.at ?? 0);
  }

  #nodesWith(conversation: string): StoredNode[] {
    return this.#parts.layout
      .nodes()
      .filter((node) => resumptionsOf(node).some((each) => each.conversation === conversation));
  }

  /** Machines that share a home share the agents' stores too, so each of them lists the others' conversations. */
  #assertNotOpenElsewhere(conversation: string): void {
    const other = this.#parts.otherProfiles.read().find(({ awake }) => awake.includes(conversation));
    if (other)
      throw new Error(
        `That conversation was last seen open on ${nameOf(other)}. Put it to sleep or end it there, or take that profile over: "moorage profiles take ${other.key}".`,
      );
  }
}

const sessionWith = ({ observer, tracker }: MachineHandle, conversation: string): TmuxSession | undefined =>
  observer.sessions.find(({ run }) =>
    tracker.agentsOf(run).some((running) => running.conversation === conversation),
  );
