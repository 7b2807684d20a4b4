import { MAY_BE_FORCED, NO_ROOM } from "../../../protocol/message-text.ts";
import type { Agent } from "../../agents/agent.ts";
import type { Admission, Ticket, Way } from "../../policy/admission.ts";
import { hasMemoryBudget, workingLimitOf } from "../../policy/budget.ts";
import { type Hold, IN_QUEUE } from "../../policy/delivery.ts";
import type { MachineHandle } from "../../sessions/handle.ts";
import type { StoredNode } from "../../store/layout.ts";
import { Announcer } from "../../support/announcer.ts";
import { Keeper, type KeeperParts } from "./keeper.ts";
import { LoneStarts } from "./lone-starts.ts";
import type { Applicant } from "./startups.ts";
import { ticketOf } from "./tickets.ts";

/** `forced` goes ahead whatever the budget says. A queued node goes once it has been let in. */
export type Asking = Exclude<Way, "queued"> | "forced";

type Request = Pick<Ticket, "willWork" | "parents"> & { way: Asking };

export type Launch = { node: StoredNode; agent: Agent | undefined; applicant: Applicant | null; way: Asking };

/** How long a caller waits for room that is on its way. It outlasts the time for which a session counts as in use. */
const PATIENCE_MS = 45_000;

export class NoRoom extends Error {
  constructor(readonly why: string) {
    super(`${NO_ROOM} ${why} ${MAY_BE_FORCED}`);
  }
}

/** Every start and every wake passes here, and so does every prompt. */
export class Gate {
  readonly changed = new Announcer();
  readonly #parts: KeeperParts;
  readonly #keepers = new Map<MachineHandle, Keeper>();
  readonly #loneStarts: LoneStarts;

  constructor(parts: KeeperParts) {
    const { queue, startups, prompts, settings, layout } = parts;
    this.#parts = parts;
    this.#loneStarts = new LoneStarts(parts);
    queue.left.listen((nodeId) => startups.release(nodeId));
    for (const source of [queue.changed, prompts.finished, settings.changed, layout.discarded])
      source.listen(() => {
        for (const keeper of this.#keepers.values()) keeper.stir();
      });
  }

  follow(handle: MachineHandle): void {
    const keeper = this.keeperOf(handle);
    handle.tracker.turned.listen(() => keeper.stir());
  }

  keeperOf(handle: MachineHandle): Keeper {
    const known = this.#keepers.get(handle);
    if (known) return known;
    const keeper = new Keeper(this.#parts, handle);
    keeper.judged.listen(() => this.changed.announce());
    this.#keepers.set(handle, keeper);
    return keeper;
  }

  /**
   * Does `work` once there is room, which is kept for it meanwhile, or throws `NoRoom`. A plain terminal has no applicant,
   * and needs no room. `work` is told why it goes ahead over the budget, if it does.
   */
  async pass<Result>(
    handle: MachineHandle,
    applicant: Applicant | null,
    request: Request,
    work: (warning: string | null) => Promise<Result>,
  ): Promise<Result> {
    if (!applicant) return work(null);
    const { queue, startups, settings } = this.#parts;
    const { nodeId, title } = applicant;
    const { way, willWork, parents } = request;
    const isLimited =
      hasMemoryBudget(handle.machine, settings.values) || (willWork && this.#isCapped(handle));
    const letIn = () => {
      startups.hold(handle, applicant);
      if (willWork) queue.admit(nodeId, handle.machine.id);
    };
    let verdict: Admission | null = null;
    if (way === "forced" || !isLimited || queue.isAdmitted(nodeId)) letIn();
    else {
      const cost = () => startups.costOf(handle, applicant);
      const ticket = () => ({ nodeId, title, way, cost: cost(), willWork, parents, hasHadItsShare: false });
      verdict = await this.#ask(handle, ticket, letIn);
    }
    try {
      return await work(verdict?.isOver ? verdict.reason : null);
    } finally {
      startups.release(nodeId);
      this.keeperOf(handle).stir();
    }
  }

  /** Within `pass`: the start of the session itself. */
  launch(
    handle: MachineHandle,
    { node, agent, applicant, way }: Launch,
    start: () => Promise<void>,
  ): Promise<void> {
    const launch = () => {
      if (applicant) this.#parts.startups.launch(applicant);
      return start();
    };
    return agent?.integration?.startsAlone
      ? this.#loneStarts.run(handle, node, way === "click", launch)
      : launch();
  }

  /** Null if the first prompt of that node may go on, with a wake if it needs one. Otherwise the node is in the queue. */
  async holdOf(handle: MachineHandle, node: StoredNode): Promise<Hold | null> {
    const { queue, states, usage, isResident } = this.#parts;
    const isPassedOver = () =>
      usage.hasHadItsShare(node) && queue.on(handle.machine.id).some((other) => !states.isAwake(other));
    const mustAsk = !states.isAwake(node) || this.#isCapped(handle) || queue.has(node.id) || isPassedOver();
    if (queue.isAdmitted(node.id) || !mustAsk) return null;
    if (isResident) {
      queue.join(node);
      return { ...IN_QUEUE, isBrief: !queue.verdictOn(node.id) };
    }
    try {
      const ticket = (): Ticket => ({ ...ticketOf(this.#parts, handle, node), way: "command" });
      await this.#ask(handle, ticket, () => this.keeperOf(handle).letIn(node.id));
      return null;
    } catch (error) {
      if (error instanceof NoRoom) return { reason: error.why, stuckAfterMs: 0 };
      throw error;
    }
  }

  #isCapped({ machine }: MachineHandle): boolean {
    return workingLimitOf(machine, this.#parts.settings.values) !== null;
  }

  /** `letIn` is called with the verdict itself, so that the next pass already counts it. */
  #ask(handle: MachineHandle, ticket: () => Ticket, letIn: () => void): Promise<Admission> {
    const deadline = performance.now() + (ticket().way === "newcomer" ? 0 : PATIENCE_MS);
    return new Promise((resolve, reject) => {
      function answer(verdict: Admission): boolean {
        if (verdict.action === "soon" && performance.now() < deadline) return false;
        if (verdict.action === "admit") {
          letIn();
          resolve(verdict);
        } else reject(new NoRoom(verdict.reason));
        return true;
      }
      this.keeperOf(handle).ask({ ticket, answer });
    });
  }
}
