import { setTimeout as delay } from "node:timers/promises";
import type { Conversation } from "../../protocol/agents.ts";
import { nameOf } from "../../protocol/format.ts";
import { reasonOf } from "../../protocol/reply.ts";
import type { Project } from "../../protocol/workspace.ts";
import type { AgentLibrary } from "../agents/library.ts";
import { recognise } from "../agents/recognise.ts";
import type { RunningAgent } from "../agents/running-agent.ts";
import type { CommandLine, Machine } from "../machine/machine.ts";
import type { MachineHandle } from "../sessions/handle.ts";
import type { NodeStates } from "../sessions/node-states.ts";
import type { Surveyed } from "../sessions/outside/survey.ts";
import { resumptionsOf, type StoredNode } from "../store/layout.ts";
import type { Resumption } from "../store/resumption.ts";
import type { Store } from "../store/store.ts";
import type { TmuxSession } from "../tmux/session.ts";

type Parts = Pick<Store, "layout" | "otherProfiles"> & { states: NodeStates; agents: AgentLibrary };

const DAEMON_HOLDS_MS = 120_000;
const DAEMON_LOOK_MS = 2000;

const conversationsOf = ({ agent, held }: Surveyed): string[] => agent?.among ?? held;

const mayHold = (outsider: Surveyed, { agent, folder, conversation }: Resumption, sleptAt: number): boolean =>
  conversationsOf(outsider).includes(conversation ?? "") ||
  (outsider.agent?.continuesUnknown === true &&
    outsider.tree.agent.name === agent &&
    outsider.folder === folder &&
    outsider.tree.row.startedAt > sleptAt);

/** Who has a conversation open. It must never be open twice. */
export class Conversations {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Two nodes hold one conversation when it is resumed by hand while its own node sleeps. The awake one counts. */
  nodeWith(conversation: string): StoredNode | undefined {
    const nodes = this.#nodesWith(conversation);
    return nodes.find((node) => this.#parts.states.isAwake(node)) ?? nodes[0];
  }

  /** Those that an agent has open on that machine, or is about to. */
  async openOn({ observer, tracker, outside }: MachineHandle): Promise<Set<string>> {
    const { layout, states } = this.#parts;
    const running = observer.sessions.flatMap(({ run }) => tracker.agentsOf(run));
    const awake = layout.nodes().flatMap((node) => (states.isAwake(node) ? resumptionsOf(node) : []));
    // A list is still of use without these marks, and a resume looks again.
    const others = await outside.read("no tasks").catch(() => []);
    return new Set([
      ...[...running, ...awake].flatMap(({ conversation }) => conversation ?? []),
      ...others.flatMap(conversationsOf),
    ]);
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
    if (twin) throw new Error(`That conversation is open in the session ${twin.session.name}.`);
  }

  /** Throws if an agent that has not told its conversation may have this one open. */
  assertNoneUntold({ observer, tracker }: MachineHandle, { agent, folder }: Resumption): void {
    const mayHave = (running: RunningAgent) =>
      running.agent.name === agent &&
      !running.conversation &&
      running.turn === "working" &&
      running.process?.folder === folder;
    const session = observer.sessions.find(({ run }) => tracker.agentsOf(run).some(mayHave));
    if (session)
      throw new Error(
        `That conversation may be the one that is at work in the session ${session.name}. Try again when its turn has ended.`,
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
    if (session) throw new Error(`That conversation is open in the session ${session.name}.`);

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
      await this.#assertNotOpenOutside(handle, resumption);
  }

  /** A daemon lets go of a conversation a while after its terminal has, so a wake right after an import waits for that. */
  async #assertNotOpenOutside(
    { outside }: MachineHandle,
    resumption: Resumption & { conversation: string },
  ): Promise<void> {
    const sleptAt = this.nodeWith(resumption.conversation)?.sleep?.at ?? 0;
    const patienceMs = sleptAt + DAEMON_HOLDS_MS - Date.now();
    for (const deadline = performance.now() + patienceMs; ; await delay(DAEMON_LOOK_MS)) {
      const holders = (await outside.read("no tasks")).filter((each) => mayHold(each, resumption, sleptAt));
      const holder = holders.find(({ agent }) => agent) ?? holders[0];
      if (!holder) return;
      const {
        agent: { label },
        row: { pid },
      } = holder.tree;
      if (holder.agent) {
        const is = holder.agent.running.conversation ? "is" : "may be";
        throw new Error(
          `That conversation ${is} open in another ${label} (pid ${pid}). Go on there, or end it first.`,
        );
      }
      if (performance.now() > deadline)
        throw new Error(
          `That conversation is open in the shared daemon of ${label} (pid ${pid}), which lets go of it a minute after its last terminal has.`,
        );
    }
  }

  /** A project's conversations in the agents' own stores, newest first. */
  async list(handle: MachineHandle, project: Project, refresh?: boolean) {
    const { agents } = this.#parts;
    const warnings: string[] = [];
    const open = await this.openOn(handle);
    const lists = (await agents.installed(handle.machine)).map(async (agent) => {
      const stored = await agents.conversations(handle.machine, agent, project, refresh).catch((error) => {
        warnings.push(`The conversations of ${agent.label} could not be read. ${reasonOf(error)}`);
        return [];
      });
      return stored.map(({ id, title, updatedAt }): Conversation => {
        const node = this.nodeWith(id);
        const live = open.has(id);
        return {
          agent: agent.name,
          label: agent.label,
          id,
          title,
          updatedAt,
          live,
          nodeId: node?.id ?? null,
        };
      });
    });
    const conversations = (await Promise.all(lists)).flat().sort((a, b) => b.updatedAt - a.updatedAt);
    if (conversations.length === 0 && warnings.length > 0) throw new Error(warnings.join(" "));
    return { conversations, warnings };
  }

  /** How to resume a conversation that never ran here, as the agent's store tells. */
  async findStored(machine: Machine, project: Project, agentName: string, conversation: string) {
    const { agents } = this.#parts;
    const agent = agents.named(agentName);
    const stored = (await agents.conversations(machine, agent, project)).find(
      ({ id }) => id === conversation,
    );
    if (!stored) throw new Error(`${agent.label} has no such conversation in ${project.folder}.`);
    const place = await agents.placeOf(machine, agent, stored.folder);
    return {
      machine: machine.id,
      title: stored.title?.replace(/\s+/g, " ").trim().slice(0, 60),
      resumption: { ...place, agent: agent.name, conversation },
    };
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
