import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import type { SessionRef } from "../../protocol/names.ts";
import type { RunningAgent } from "../agents/running-agent.ts";
import type { Machine } from "../machine/machine.ts";
import { nextLook } from "../support/pace.ts";
import { hasAgent } from "./followed-panes.ts";
import type { Observer } from "./observer.ts";
import type { AgentTracker } from "./tracker.ts";
import { speakerOf, type Transcripts } from "./transcripts.ts";

/** An agent draws the end of its turn a moment after it has recorded it. */
const DRAWING_MS = 300;
const DRAWING_STEP_MS = 15;

const keyOf = ({ socket, name }: Pick<SessionRef, "socket" | "name">) => `${socket} ${name}`;

/** While somebody waits on a session, its agent is read as soon as it stirs, and not only by the look of every second. */
export class Vigil {
  readonly #machine: Machine;
  readonly #observer: Observer;
  readonly #tracker: AgentTracker;
  readonly #transcripts: Transcripts;
  readonly #kept = new Map<string, number>();
  #watched = { paths: "", stop: () => {} };
  /** By the file of its transcript: those that show their turn only on their screen. */
  #silent = new Map<string, RunningAgent>();
  /** Until when the screen of each of those is worth another look. */
  readonly #drawing = new Map<RunningAgent, number>();
  #planning = false;
  #isStale = false;
  #ticking = false;
  #hasStirred = false;

  constructor(machine: Machine, observer: Observer, tracker: AgentTracker, transcripts: Transcripts) {
    this.#machine = machine;
    this.#observer = observer;
    this.#tracker = tracker;
    this.#transcripts = transcripts;
    tracker.changed.listen((session) => this.#kept.has(keyOf(session)) && void this.#plan());
  }

  /** Returns what lets it go. It holds from one run to the next. */
  keep(session: SessionRef): () => void {
    const count = (more: number) => {
      const waiters = (this.#kept.get(keyOf(session)) ?? 0) + more;
      if (waiters > 0) this.#kept.set(keyOf(session), waiters);
      else this.#kept.delete(keyOf(session));
      void this.#plan();
    };
    count(1);
    return () => count(-1);
  }

  async #plan(): Promise<void> {
    this.#isStale = true;
    if (this.#planning || !this.#machine.can.bePolled) return;
    this.#planning = true;
    while (this.#isStale) {
      this.#isStale = false;
      await this.#watch();
    }
    this.#planning = false;
  }

  async #watch(): Promise<void> {
    const agents = this.#observer.sessions
      .filter((session) => this.#kept.has(keyOf(session)))
      .flatMap(({ run }) => this.#tracker.panesOf(run).filter(hasAgent));
    const silent = new Map<string, RunningAgent>();
    for (const located of agents) {
      const { agent, turn } = located.running;
      const speaker =
        agent.integration?.speaksThrough === "its screen" && turn !== "idle" && speakerOf(located);
      for (const file of speaker ? await this.#transcripts.filesOf(speaker).catch(() => []) : [])
        silent.set(join(file), located.running);
    }
    this.#silent = silent;
    const files = [...agents.flatMap(({ running }) => running.statusPaths), ...silent.keys()];
    const paths =
      agents.length > 0 ? JSON.stringify([agents.map(({ session }) => session.serverPid), files]) : "";
    if (paths === this.#watched.paths) return;
    const before = this.#watched;
    this.#watched = {
      paths,
      stop: paths ? this.#machine.watch(files, (file) => void this.#hear(file)) : () => {},
    };
    before.stop();
  }

  async #hear(file: string): Promise<void> {
    const silent = this.#silent.get(file);
    if (!silent) return this.#tick();
    const isLooking = this.#drawing.size > 0;
    this.#drawing.set(silent, performance.now() + DRAWING_MS);
    if (isLooking) return;
    while (this.#drawing.size > 0) {
      await delay(DRAWING_STEP_MS, null, { ref: false });
      for (const [running, until] of this.#drawing)
        if (running.turn === "idle" || performance.now() > until) this.#drawing.delete(running);
        else running.screen.expectChange();
      void this.#tick();
    }
  }

  /** A spinner stirs ten times a second, so this rests as long as it has worked. */
  async #tick(): Promise<void> {
    this.#hasStirred = true;
    if (this.#ticking) return;
    this.#ticking = true;
    while (this.#hasStirred && this.#kept.size > 0) {
      this.#hasStirred = false;
      const began = performance.now();
      // The look of every second meets the same failure, and reports it.
      await this.#tracker.tick((session) => this.#kept.has(keyOf(session))).catch(() => {});
      await delay(performance.now() - began, null, { ref: false });
      await nextLook();
    }
    this.#ticking = false;
  }
}
