import { setTimeout as delay } from "node:timers/promises";
import type { RunId } from "../../../protocol/names.ts";
import { type Admission, judgeQueue, type Ruling, type Ticket } from "../../policy/admission.ts";
import {
  type Ceiling,
  isTended,
  LINGERING_MS,
  measuredBytes,
  nextCeiling,
  ourSessions,
} from "../../policy/budget.ts";
import { whyHeld } from "../../policy/holders.ts";
import { pressureIn } from "../../policy/pressure.ts";
import type { MachineHandle } from "../../sessions/handle.ts";
import { CHEAP } from "../../sessions/observer.ts";
import type { Reader } from "../../sessions/reader.ts";
import { memoryIn, type SessionView, type View } from "../../sessions/view.ts";
import type { Store } from "../../store/store.ts";
import { Announcer } from "../../support/announcer.ts";
import type { Clock } from "../../support/clock.ts";
import { nextLook } from "../../support/pace.ts";
import type { Sleeps } from "../sleep.ts";
import type { Queue } from "./queue.ts";
import type { Startups } from "./startups.ts";
import { applicantOf, parentsOf, type TicketParts, ticketOf } from "./tickets.ts";

export type KeeperParts = TicketParts &
  Pick<Store, "settings" | "isOpen"> & {
    reader: Reader;
    queue: Queue;
    startups: Startups;
    sleeps: Sleeps;
    clock: Clock;
    isResident: boolean;
    report(task: string, error: unknown): void;
  };

/** One whose caller waits for the verdict. `answer` returns whether that is the last that it wants. */
export type Ask = { ticket(): Ticket; answer(verdict: Admission): boolean };

export const THE_BUDGET = "the budget";

/** Events tell of most that makes room. The rest, and the peak of a start, are seen only by looking. */
const LOOK_EVERY_MS = { busy: 700, waiting: 3000 };
const FAR_SLOWER = 4;
/** An agent that has just ended its turn often tidies up for a moment. Each further refusal doubles the wait. */
const REFUSAL = { firstMs: 2000, longestMs: 60_000, lastingFrom: 4 };

const UNREAD: Admission = { action: "admit", reason: "The machine could not be read." };

/** Serves one machine's queue: reads, has the policy judge, and carries that out. With nobody waiting it does nothing. */
export class Keeper {
  readonly judged = new Announcer();
  readonly #parts: KeeperParts;
  readonly #handle: MachineHandle;
  readonly #asks = new Set<Ask>();
  readonly #leaving = new Map<RunId, number>();
  readonly #refusals = new Map<RunId, { count: number; until: number }>();
  #ceiling: { latest: Ceiling | null; seenAt: number } = { latest: null, seenAt: 0 };
  #isRunning = false;
  #stirred = () => {};
  #asked = () => {};

  constructor(parts: KeeperParts, handle: MachineHandle) {
    this.#parts = parts;
    this.#handle = handle;
  }

  /** As the last pass left it, unless that was long ago. */
  get ceiling(): Ceiling | null {
    return this.#parts.clock.now() - this.#ceiling.seenAt < 2 * LINGERING_MS ? this.#ceiling.latest : null;
  }

  ask(ask: Ask): void {
    this.#asks.add(ask);
    this.#asked();
    this.stir();
  }

  /** Something has happened that may change a verdict. */
  stir(): void {
    this.#stirred();
    if (this.#isRunning || !this.#hasWork) return;
    this.#isRunning = true;
    void this.#run();
  }

  get #isMeasuring(): boolean {
    const { startups, settings, isResident } = this.#parts;
    return (
      isResident && isTended(this.#handle.machine, settings.values) && startups.isMeasuring(this.#handle)
    );
  }

  /** A lone command is about to exit, so it serves nobody but itself. */
  get #waiting() {
    const { queue, isResident } = this.#parts;
    return isResident ? queue.on(this.#handle.machine.id) : [];
  }

  get #hasWork(): boolean {
    return this.#parts.isOpen() && (this.#asks.size > 0 || this.#waiting.length > 0 || this.#isMeasuring);
  }

  async #run(): Promise<void> {
    const { isResident, report } = this.#parts;
    const pause = (ms: number) => delay(ms, null, { ref: !isResident });
    while (this.#hasWork) {
      const stirred = new Promise<void>((resolve) => (this.#stirred = resolve));
      const asked = new Promise<void>((resolve) => (this.#asked = resolve));
      const [began, asks] = [performance.now(), [...this.#asks]];
      await this.#pass(asks).catch((error) => {
        report("keeping the budget", error);
        for (const ask of asks) this.#answer(ask, UNREAD);
      });
      if (!this.#hasWork) break;
      const isBusy = this.#asks.size > 0 || this.#refusals.size > 0 || this.#isMeasuring;
      const everyMs = LOOK_EVERY_MS[isBusy ? "busy" : "waiting"];
      const next = Promise.race([
        stirred,
        pause(everyMs * (this.#handle.machine.can.bePolled ? 1 : FAR_SLOWER)),
      ]);
      // It rests as long as it has worked, but keeps no caller waiting for that.
      await Promise.race([asked, Promise.all([next, pause(performance.now() - began)]).then(nextLook)]);
    }
    this.#isRunning = false;
  }

  async #pass(asks: Ask[]): Promise<void> {
    const { reader, startups, settings, isOpen } = this.#parts;
    const handle = this.#handle;
    if (handle.machine.link.state !== "up" && asks.length === 0) return;
    const leaving = new Map(this.#leaving);
    const isWanted = asks.length > 0 || this.#waiting.length > 0;
    const depth = isTended(handle.machine, settings.values) ? "judging" : "listing";
    const view = await (isWanted
      ? reader.read(handle, depth)
      : handle.observer.observe(CHEAP).then(() => null));
    if (!isOpen()) return;
    startups.review(handle);
    if (view) this.#judge(view, asks, leaving);
    this.judged.announce();
  }

  /** `leaving` is from before the view was read, which may still show one that has gone since. */
  #judge(view: View, asks: Ask[], leaving: Map<RunId, number>): void {
    const { queue, startups, prompts, clock } = this.#parts;
    const [handle, now] = [this.#handle, clock.now()];
    const asked = new Map(asks.map((ask) => [ask, ask.ticket()]));
    // Also those that have asked since the read began: such a node counts as starting, though it has no room yet.
    const askedIds = [...this.#asks].map((ask) => ask.ticket().nodeId);
    const waiting = this.#waiting.filter(({ id }) => !askedIds.includes(id));
    const isNewcomer = ({ way }: Ticket) => way === "newcomer";
    const tickets = [
      ...[...asked.values()].filter((ticket) => !isNewcomer(ticket)),
      ...waiting.map((node) => ticketOf(this.#parts, handle, node)),
      ...[...asked.values()].filter(isNewcomer),
    ];
    const strain = {
      memory: memoryIn(view),
      usedBytes: measuredBytes(ourSessions(view)),
      pressure: pressureIn(view, now),
    };
    this.#ceiling = { latest: nextCeiling(this.ceiling, strain, view.settings.values, now), seenAt: now };
    const reserved = startups.reservedOn(handle);
    const present = [...reserved.keys(), ...view.sessions.flatMap(({ nodeId }) => nodeId ?? [])];
    const parents = present.map((nodeId) => [nodeId, parentsOf(this.#parts, nodeId)] as const);
    const isBareStart = (nodeId: string) => queue.has(nodeId) && prompts.of(nodeId).length === 0;

    const { verdicts, sleeps } = judgeQueue(
      view,
      {
        ...{ tickets, reserved, leaving, ceiling: this.ceiling },
        refused: this.#standingRefusals(view),
        admitted: new Set(queue.admittedOn(handle.machine.id).filter((nodeId) => !isBareStart(nodeId))),
        children: new Map(parents.filter(([, { length }]) => length > 0)),
      },
      now,
    );
    for (const sleep of sleeps) void this.#sleep(sleep);
    for (const [ask, { nodeId }] of asked) this.#answer(ask, verdicts.get(nodeId) ?? UNREAD);
    for (const node of waiting) {
      const verdict = verdicts.get(node.id) ?? UNREAD;
      if (verdict.action === "admit") this.letIn(node.id);
      else queue.judged(node.id, verdict);
    }
  }

  /** For a node in the queue. */
  letIn(nodeId: string): void {
    const { layout, states, startups, queue } = this.#parts;
    const node = layout.node(nodeId);
    const applicant = states.isAwake(node) ? null : applicantOf(this.#parts, node);
    if (applicant) startups.hold(this.#handle, applicant);
    queue.admit(nodeId, this.#handle.machine.id);
  }

  #answer(ask: Ask, verdict: Admission): void {
    if (this.#asks.has(ask) && ask.answer(verdict)) this.#asks.delete(ask);
  }

  #standingRefusals({ sessions }: View) {
    for (const run of this.#refusals.keys())
      if (!sessions.some(({ ref, agent }) => ref.run === run && agent?.turn !== "working"))
        this.#refusals.delete(run);
    const standing = [...this.#refusals].filter(([, { until }]) => performance.now() < until);
    return new Map(standing.map(([run, { count }]) => [run, { isLasting: count >= REFUSAL.lastingFrom }]));
  }

  async #sleep({ session: { ref, nodeId, memoryBytes }, reason, makesWay }: Ruling["sleeps"][number]) {
    const { sleeps, queue, clock } = this.#parts;
    const objection = (session: SessionView, view: View) =>
      whyHeld(
        session,
        view,
        makesWay && queue.has(nodeId ?? "") && !queue.isAdmitted(nodeId ?? ""),
        clock.now(),
      );
    this.#leaving.set(ref.run, memoryBytes ?? 0);
    try {
      await sleeps.sleep(this.#handle, ref, {
        cause: { by: THE_BUDGET, reason },
        objection,
        unlessAttached: true,
      });
    } catch {
      // Why it stays is for its own verdict to tell. Another is chosen meanwhile.
      const count = (this.#refusals.get(ref.run)?.count ?? 0) + 1;
      const restMs = Math.min(REFUSAL.longestMs, REFUSAL.firstMs * 2 ** (count - 1));
      this.#refusals.set(ref.run, { count, until: performance.now() + restMs });
    }
    this.#leaving.delete(ref.run);
    this.stir();
  }
}
