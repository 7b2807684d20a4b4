import type { Turn } from "../../../protocol/agents.ts";
import { identityKey } from "../../../protocol/identity.ts";
import type { RecordedTurn, Trace, Tracing } from "../../agents/agent.ts";
import { hasFlag } from "../../agents/flags.ts";
import { recordedTurn } from "../../agents/outside/record.ts";
import type { RunningAgent } from "../../agents/running-agent.ts";
import type { Machine } from "../../machine/machine.ts";
import { glanceAt, QUIET_MS, readsKeys, type TerminalTimes } from "../../machine/terminal-device.ts";
import type { ForeignPane, PaneSight } from "../../machine/tmux/foreign.ts";
import type { Transcripts } from "../transcripts.ts";

/** An agent draws a moment longer than it writes. */
const LAST_DRAWING_MS = 3000;

/** A running agent outside Moorage. It has none of our hooks, and its screen can be read only in tmux. */
export class OutsideAgent {
  readonly running: RunningAgent;
  /** Null unless its input is a terminal. */
  readonly terminal: string | null;
  readonly pane: ForeignPane | null;
  /** What its pane showed at the last glance. */
  sight: PaneSight | null = null;
  task: string | null = null;
  #times: TerminalTimes | null = null;
  /** By its machine's clock. */
  #glancedAt = 0;
  #trace: Trace | null = null;
  #record: RecordedTurn | null = null;

  constructor(running: RunningAgent, terminal: string | null, pane: ForeignPane | null) {
    this.running = running;
    this.terminal = terminal;
    this.pane = pane;
  }

  /** Reads what can change from one moment to the next: status files, screens, and when terminals were last used. */
  static async glance(machine: Machine, agents: OutsideAgent[]): Promise<void> {
    const [{ now, terminals, files }, sights] = await Promise.all([
      glanceAt(
        machine,
        agents.flatMap(({ terminal }) => terminal ?? []),
        agents.flatMap(({ running }) => running.statusPaths),
      ),
      Promise.all(agents.map(({ pane, terminal }) => (terminal && pane?.look(terminal)) || null)),
    ]);
    for (const [index, agent] of agents.entries()) {
      const { running, terminal } = agent;
      agent.sight = sights[index] ?? null;
      agent.#times = terminals.get(terminal ?? "") ?? null;
      agent.#glancedAt = now;
      const statusFile = running.statusPaths.map((path) => files.get(path)).find(Boolean) ?? null;
      running.read({ title: agent.sight?.title ?? "", report: null }, statusFile);
      running.screen.see(agent.sight?.captured ?? null, Date.now());
      running.settle(agent.#times?.printedAt ?? 0);
    }
  }

  /** Finds its conversation, and what that has recorded. It follows a glance. */
  async study(
    machine: Machine,
    transcripts: Transcripts,
    around: Omit<Tracing, "process" | "title" | "isSeen">,
  ): Promise<void> {
    const { running, pane, sight } = this;
    if (running.hasMoved) await running.followMove(machine);
    const { process, agent } = running;
    if (!process) return;
    await running.search(machine, {
      taken: around.taken,
      lastOutputAt: (this.#times?.printedAt ?? this.#glancedAt) + QUIET_MS,
      readPane: async (lines) => (sight && pane ? pane.history(lines, false) : ""),
    });
    if (!running.conversation && agent.integration?.trace) {
      const tracing = { ...around, process, title: sight?.title ?? "", isSeen: sight !== null };
      this.#trace = await agent.integration.trace(machine, tracing);
      running.conclude(this.#trace);
    }
    if (!this.#tellsTurn) this.#record = this.#trace?.record ?? (await this.#readRecord(transcripts));
    if (this.#trace?.mayHaveLeft && running.conversation && !(await this.#restsAtRecord(machine)))
      running.conclude({ conversation: null });
  }

  async #readRecord(transcripts: Transcripts): Promise<RecordedTurn | null> {
    const { conversation, isFresh, found } = this.running;
    const entries = conversation && (await transcripts.read(this.#subject));
    return entries || (conversation && isFresh) ? recordedTurn(entries || [], found.row.startedAt) : null;
  }

  /** Its terminal was last drawn on as that record's last turn ended, by a program that still reads keys there. */
  async #restsAtRecord(machine: Machine): Promise<boolean> {
    const [{ state, at } = {}, times, { terminal }] = [this.#record ?? undefined, this.#times, this];
    if (!at || !times || !terminal) return false;
    const isInTime =
      times.printedAt > at - QUIET_MS && (state !== "over" || times.printedAt < at + LAST_DRAWING_MS);
    return isInTime && readsKeys(machine, terminal);
  }

  async readTask(transcripts: Transcripts): Promise<void> {
    const told = this.running.reading.task ?? this.#trace?.task;
    const summary = told ? null : await transcripts.summarise(this.#subject, null);
    this.task = told ?? summary?.title ?? summary?.firstPrompt ?? null;
  }

  /** Every conversation that it may have open. */
  get among(): string[] {
    const { conversation } = this.running;
    return conversation ? [conversation] : (this.#trace?.among ?? []);
  }

  /** It was started to go on with some conversation of its folder, and has left no sign of which. */
  get continuesUnknown(): boolean {
    const { agent, process, invocation } = this.running;
    const grammar = agent.integration?.grammar;
    if (!grammar || !process || this.among.length > 0) return false;
    return !invocation || hasFlag(process.args, grammar, grammar.once);
  }

  /** Every agent draws a spinner while it works, so a record counts only if its terminal agrees. */
  get turn(): Turn {
    if (this.#tellsTurn) return this.running.turn;
    const { state, at } = this.#record ?? {};
    if (!state) return "unknown";
    if (!this.#times) return state === "over" ? "idle" : "working";
    const isQuiet = this.settlesInMs === 0;
    if (state !== "over") return !isQuiet ? "working" : state === "calling" ? "needs-you" : "unknown";
    const isOfLastTurn = this.#times.printedAt <= (at ?? this.running.found.row.startedAt) + QUIET_MS;
    return isQuiet || isOfLastTurn ? "idle" : "unknown";
  }

  /** How long it must print nothing more before its record can be believed. */
  get settlesInMs(): number {
    return this.#tellsTurn || !this.#times
      ? 0
      : Math.max(0, this.#times.printedAt + QUIET_MS - this.#glancedAt);
  }

  get isRecordedIdle(): boolean {
    return this.#record?.state === "over";
  }

  /** Since its last turn, or the last key in its terminal. */
  get idleMs(): number | null {
    const { changedAt, promptedAt } = this.running.reading;
    const turnAt = changedAt ?? this.#record?.at ?? this.#times?.printedAt ?? promptedAt;
    if (this.turn === "working") return 0;
    return turnAt ? Math.max(0, this.#glancedAt - Math.max(turnAt, this.#times?.typedAt ?? 0)) : null;
  }

  /** It differs from one glance to the next if anybody has used it in between. */
  get state(): string {
    const { agent, conversation, promptedAt, screen } = this.running;
    const shown = this.#tellsTurn ? this.sight?.captured : this.#times?.printedAt;
    // One that tells every change in a file may show a clock.
    const output = agent.integration?.speaksThrough === "a file" ? null : shown;
    return JSON.stringify([this.turn, conversation, promptedAt, screen.sight, this.#times?.typedAt, output]);
  }

  get key(): string {
    return identityKey(this.running.found.row);
  }

  /** What is read from a title means nothing without one. */
  get #tellsTurn(): boolean {
    const { agent, turn, screen } = this.running;
    if (agent.integration?.speaksThrough === "a file") return true;
    const isShown = Boolean(screen.sight) || turn !== "idle";
    return this.sight !== null && turn !== "unknown" && isShown;
  }

  get #subject() {
    const { process, agent, conversation } = this.running;
    return process && { agent: agent.name, place: process, conversation, process: process.row };
  }
}
