import PQueue from "p-queue";
import { identityKey } from "../../protocol/identity.ts";
import type { RunningAgent } from "../agents/running-agent.ts";
import type { Machine } from "../machine/machine.ts";
import { unseal } from "../machine/vault.ts";
import type { MachineHandle } from "../sessions/handle.ts";
import type { NodeStates } from "../sessions/node-states.ts";
import { resumptionsOf, type StoredNode } from "../store/layout.ts";
import type { Resumption, Secrets } from "../store/resumption.ts";
import type { Store } from "../store/store.ts";
import type { TmuxSession } from "../tmux/session.ts";
import { type Sealing, sealSecrets } from "./sealing.ts";

type Parts = Pick<Store, "layout" | "marks" | "prompts"> & {
  states: NodeStates;
  isOpen(): boolean;
  report(task: string, error: unknown): void;
};

const NOT_YET: Sealing = {
  missing: "Its agent was gone before its arguments and variables could be sealed.",
};

/** An agent that is still opening what it was given has not left it. */
const isStillOpening = (running: RunningAgent, stored: Resumption): boolean =>
  stored.agent === running.agent.name &&
  !running.conversation &&
  !running.isFresh &&
  stored.secrets?.process !== identityKey(running.found.row) &&
  ((running.process ?? running.found).args.some((word) => word.endsWith(stored.conversation ?? "\0")) ||
    stored.isFresh === true) &&
  (running.turn === "unknown" || !running.screen.wasUnderstood);

/** Stores how to resume each node's agents as soon as that is known, and whenever it changes. */
export class Remembrance {
  readonly #parts: Parts;
  readonly #sealings = new WeakMap<RunningAgent, Sealing>();
  /** Each sealing runs several programs, and a restart may find hundreds of agents at once. */
  readonly #queue = new PQueue({ concurrency: 2 });
  /** By run. */
  readonly #waiting = new Map<string, Promise<void>>();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  follow(handle: MachineHandle): void {
    const update = (session: TmuxSession) => this.update(handle, session);
    handle.tracker.changed.listen(update);
    handle.tracker.vacated.listen(update);
  }

  /** Nobody waits for it. A sleep stores them again, and refuses if it cannot. */
  update(handle: MachineHandle, session: Pick<TmuxSession, "socket" | "run">): void {
    try {
      this.#update(handle, session);
    } catch (error) {
      this.#parts.report("following a conversation", error);
    }
  }

  #update(handle: MachineHandle, { socket, run }: Pick<TmuxSession, "socket" | "run">): void {
    const { layout, states, report } = this.#parts;
    const node = layout.nodeOf({ socket, run, machine: handle.machine.id });
    if (!node || states.isChanging(node.id) || (!node.resumption && !handle.tracker.agentOf(run))) return;
    try {
      this.store(handle, node);
    } catch (error) {
      report("storing a conversation", error);
    }
    if (
      this.#waiting.has(run) ||
      handle.tracker.agentsOf(run).every((running) => this.#sealingOf(running, node))
    )
      return;
    const sealing = this.#queue.add(async () => {
      for (const running of handle.tracker.agentsOf(run))
        if (!this.#sealingOf(running, node)) await this.#seal(handle.machine, running);
      this.#waiting.delete(run);
      // Another agent may have come meanwhile.
      if (this.#parts.isOpen()) this.update(handle, { socket, run });
    });
    this.#waiting.set(run, sealing);
  }

  /** Resolves when what has been seen of that run is stored. */
  async sealed(run: string): Promise<void> {
    while (this.#waiting.has(run)) await this.#waiting.get(run);
  }

  /** Resolves when all that has been seen so far is stored. */
  settled(): Promise<void> {
    return this.#queue.onIdle();
  }

  /** Before a sleep: seals again what could not be sealed, or was sealed with a key that has been lost since. */
  async renewSeals({ machine, tracker }: MachineHandle, node: StoredNode): Promise<void> {
    for (const running of tracker.agentsOf(node.session.run)) {
      const { secrets } = this.#sealingOf(running, node) ?? {};
      const opened = secrets && (await unseal(machine, secrets.invocation).catch(() => null));
      if (opened !== JSON.stringify(running.invocation)) await this.#seal(machine, running);
    }
  }

  async #seal(machine: Machine, running: RunningAgent): Promise<void> {
    this.#sealings.set(running, await sealSecrets(machine, running));
  }

  /** Returns what it has stored. An agent that has ended is let go of only once its pane is seen at a prompt, or is gone. */
  store({ tracker, observer }: MachineHandle, node: StoredNode): Resumption[] {
    const session = observer.sessionOf(node.session);
    const stored = resumptionsOf(node);
    if (!session || session.hasUnreadablePane) return stored;
    const panes = tracker.panesOf(node.session.run);
    const slots = [...session.panes, ...session.deadPanes].map(({ slot }) => slot);
    const slotOf = ({ slot }: Resumption) =>
      slot === undefined || (slots.length === 1 && stored.length === 1) ? slots[0] : slot;
    const resumptions = slots.flatMap((slot) => {
      const { running, isVacant } = panes.find(({ pane }) => pane.slot === slot) ?? {};
      const before = stored.find((each) => slotOf(each) === slot);
      if (!running) return isVacant && !this.#mayBeResumed(node) ? [] : (before ?? []);
      const sealing = this.#sealingOf(running, node);
      const isAsBefore =
        before &&
        (isStillOpening(running, before) || (!sealing && before.conversation === running.conversation));
      if (isAsBefore) return before;
      const { resumption } = running;
      // One that is exiting can no longer be read, which says nothing of its conversation.
      if (!resumption && before?.agent === running.agent.name) return before;
      return resumption ? { ...(sealing ?? NOT_YET), ...resumption, slot } : [];
    });
    this.#parts.layout.setResumptions(node.id, resumptions);
    return resumptions;
  }

  /** Its agent has died in a turn, or may have. */
  #mayBeResumed({ id }: StoredNode): boolean {
    const { turn, cut } = this.#parts.marks.of(id);
    return turn !== null || cut?.how === "crashed" || this.#parts.prompts.of(id)[0]?.state === "taken";
  }

  #sealingOf(running: RunningAgent, node: StoredNode): Sealing | undefined {
    const isOwn = (secrets?: Secrets) => secrets?.process === identityKey(running.found.row);
    const secrets = resumptionsOf(node).find((each) => isOwn(each.secrets))?.secrets;
    return this.#sealings.get(running) ?? (secrets && { secrets });
  }
}
