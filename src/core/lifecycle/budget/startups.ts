import { z } from "zod";
import { type Cost, costOf } from "../../policy/start-cost.ts";
import type { MachineHandle } from "../../sessions/handle.ts";
import type { NodeStates } from "../../sessions/node-states.ts";
import type { Kept, StoredNode } from "../../store/layout.ts";
import type { Store } from "../../store/store.ts";
import type { Usage } from "./usage.ts";

type Parts = Pick<Store, "layout" | "marks" | "prompts"> & { states: NodeStates; usage: Usage };

/** A node that is to start, which need not be stored yet. `kind` is its agent's name, or else its program's. */
export type Applicant = { nodeId: string; title: string; projectId: string; kind: string };

const Reservation = z.object({ nodeId: z.string(), machine: z.string(), bytes: z.number(), at: z.number() });
type Reservation = z.infer<typeof Reservation>;

const Peaks = z.array(z.object({ projectId: z.string(), kind: z.string(), bytes: z.array(z.number()) }));

const PEAKS_KEPT = 5;
/** An agent with nothing to do has settled once it has printed nothing for this long, which tmux tells in whole seconds. */
const QUIET_MS = 4000;
/** What it holds after this much of its first turn is its work's, and not its start's. */
const TURN_MS = 5000;
const LONGEST_MS = 60_000;

/** Keeps room for each start until it has been measured, and learns from that what the next will take. */
export class Startups {
  readonly #parts: Parts;
  /** Stored, since an agent goes on growing after the command or the supervisor that started it. */
  readonly #launched: Kept<Reservation[]>;
  readonly #peaks: Kept<z.infer<typeof Peaks>>;
  /** By node: those that have been let in, and whose start has not returned. */
  readonly #held = new Map<string, Reservation>();
  /** By node: those that have been followed from their beginning. */
  readonly #measured = new Map<string, Applicant & { peakBytes: number }>();

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#launched = parts.layout.kept("start-ups", z.array(Reservation), []);
    this.#peaks = parts.layout.kept("start-up-peaks", Peaks, []);
  }

  follow({ machine, observer }: MachineHandle): void {
    observer.observed.listen(() => {
      for (const [nodeId, measured] of this.#measured) {
        const session = this.#parts.layout.findNode(nodeId)?.session;
        if (session?.machine === machine.id)
          measured.peakBytes = Math.max(measured.peakBytes, observer.memoryOf(session.run) ?? 0);
      }
    });
  }

  costOf({ observer, tracker }: MachineHandle, { nodeId, projectId, kind }: Applicant): Cost {
    const { layout, marks } = this.#parts;
    const ofKind = this.#peaks.get().filter((peaks) => peaks.kind === kind);
    const settled = ofKind.length > 0 ? [] : observer.sessions.filter(({ run }) => this.#hasSettled(run));
    return costOf({
      ownPeak: marks.of(nodeId).peak?.kind === kind ? (marks.of(nodeId).peak?.bytes ?? null) : null,
      peaksInProject: ofKind.find((peaks) => peaks.projectId === projectId)?.bytes ?? [],
      peaksElsewhere: ofKind.flatMap(({ bytes }) => bytes),
      running: settled.flatMap(
        ({ run }) => (tracker.agentOf(run)?.agent.name === kind && observer.memoryOf(run)) || [],
      ),
      sleptWith: layout.findNode(nodeId)?.sleep?.bytes ?? null,
    });
  }

  hold(handle: MachineHandle, applicant: Applicant): void {
    const { nodeId } = applicant;
    const { bytes } = this.costOf(handle, applicant);
    if (!this.#held.has(nodeId)) this.#held.set(nodeId, { nodeId, machine: handle.machine.id, bytes, at: 0 });
  }

  /** Just before its session is started. */
  launch(applicant: Applicant): void {
    const held = this.#held.get(applicant.nodeId);
    if (!held) return;
    const others = this.#launched.get().filter(({ nodeId }) => nodeId !== held.nodeId);
    this.#launched.set([...others, { ...held, at: Date.now() }]);
    this.#measured.set(held.nodeId, { ...applicant, peakBytes: 0 });
  }

  /** From now on its room is kept only if it runs. */
  release(nodeId: string): void {
    this.#held.delete(nodeId);
  }

  /** By node. */
  reservedOn(handle: MachineHandle): Map<string, number> {
    const running = this.#launched.get().filter((each) => !this.#isOver(handle, each));
    const all = [...running, ...this.#held.values()].filter(({ machine }) => machine === handle.machine.id);
    return new Map(all.map(({ nodeId, bytes }) => [nodeId, bytes]));
  }

  isMeasuring({ machine }: MachineHandle): boolean {
    return this.#launched
      .get()
      .some((each) => each.machine === machine.id && this.#measured.has(each.nodeId));
  }

  /** Learns from those that are over, and forgets them. */
  review(handle: MachineHandle): void {
    const over = this.#launched.get().filter((each) => this.#isOver(handle, each));
    for (const { nodeId } of over) this.#learn(handle, nodeId);
    this.#launched.set(this.#launched.get().filter((each) => !over.includes(each)));
  }

  #learn({ tracker }: MachineHandle, nodeId: string): void {
    const { layout, marks } = this.#parts;
    const [measured, node] = [this.#measured.get(nodeId), layout.findNode(nodeId)];
    this.#measured.delete(nodeId);
    // One that has failed, or has stopped at a dialog, has not shown what it takes.
    const turn = node && tracker.agentOf(node.session.run)?.turn;
    if (!measured?.peakBytes || !turn || turn === "needs-you") return;
    const { projectId, kind, peakBytes } = measured;
    marks.set(nodeId, { peak: { kind, bytes: peakBytes } });
    const projectIds = layout.projects().map(({ id }) => id);
    const all = this.#peaks.get().filter((peaks) => projectIds.includes(peaks.projectId));
    const before = all.find((peaks) => peaks.projectId === projectId && peaks.kind === kind);
    const bytes = [...(before?.bytes ?? []), peakBytes].slice(-PEAKS_KEPT);
    this.#peaks.set([...all.filter((peaks) => peaks !== before), { projectId, kind, bytes }]);
  }

  #hasSettled(run: string): boolean {
    return !this.#launched
      .get()
      .some(({ nodeId }) => this.#parts.layout.findNode(nodeId)?.session.run === run);
  }

  #isOver(handle: MachineHandle, { nodeId, machine, at }: Reservation): boolean {
    const { layout, marks, prompts, states, usage } = this.#parts;
    if (machine !== handle.machine.id || this.#held.has(nodeId)) return false;
    const node = layout.findNode(nodeId);
    if (!node || !states.isAwake(node) || usage.hasAnswered(node)) return true;
    const [[prompt], { turn }] = [prompts.of(nodeId), marks.of(nodeId)];
    const isAtWork = prompt?.state === "taken" && Date.now() - (turn?.since ?? prompt.attempt.at) >= TURN_MS;
    return isAtWork || Math.abs(Date.now() - at) > LONGEST_MS || this.#isAtRest(handle, node, at);
  }

  #isAtRest({ tracker }: MachineHandle, node: StoredNode, launchedAt: number): boolean {
    const { prompts, states } = this.#parts;
    const isStill = tracker
      .panesOf(node.session.run)
      .every(
        ({ running, isVacant }) =>
          isVacant ||
          (running && (!running.agent.integration || ["idle", "needs-you"].includes(running.turn))),
      );
    const hasPrompt = prompts.of(node.id).some(({ state }) => state !== "failed");
    const lastOutputAt = Math.max(launchedAt, states.sessionOf(node)?.lastOutputAt ?? Date.now());
    return isStill && !hasPrompt && Date.now() - lastOutputAt >= QUIET_MS;
  }
}
