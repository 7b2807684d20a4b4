import type { Presence, Turn } from "../../protocol/agents.ts";
import { reasonOf } from "../../protocol/reply.ts";
import type { Machine } from "../machine/machine.ts";
import type { Place, Resumption } from "../store/resumption.ts";
import type { Pane } from "../tmux/session.ts";
import type { Agent, AgentProcess, Evidence } from "./agent.ts";
import { keepFlags, needsNoGrouping } from "./flags.ts";
import type { Found } from "./recognise.ts";

/** One agent process, and what it is doing. It is never stored: a restart derives it again. */
export class RunningAgent {
  readonly agent: Agent;
  found: Found;
  turn: Turn = "unknown";
  conversation: string | null = null;
  pending: string | null = null;
  promptedAt: number | null = null;
  /** Null if its folder and environment could not be read. */
  readonly #place: Place | null;
  #evidence: Evidence | null = null;
  #marker: string | undefined;
  #turnBeganAt: number | null = null;
  #lastTurnAt: number | null = null;
  #searchedAt: string | null = null;
  #transcriptProblem: string | null = null;
  #transcriptCheckFailed = false;
  #outputAtCheck: number | null = null;

  constructor(found: Found, place: Place | null) {
    this.agent = found.agent;
    this.found = found;
    this.#place = place;
  }

  get process(): AgentProcess | null {
    const { row, family, args } = this.found;
    return this.#place && { ...this.#place, row, family, args };
  }

  get statusPaths(): string[] {
    const { process } = this;
    return (process && this.agent.integration?.statusFiles?.(process)) ?? [];
  }

  get presence(): Presence {
    const { name, label } = this.agent;
    return {
      name,
      label,
      pid: this.found.row.pid,
      conversation: this.conversation,
      unresumable: this.#whyUnresumable(),
    };
  }

  get resumption(): Resumption | null {
    const { integration, name } = this.agent;
    if (!integration || !this.#place || !this.#knowsArguments()) return null;
    const flags = keepFlags(this.found.args, integration.flags);
    return {
      ...this.#place,
      agent: name,
      conversation: this.conversation,
      launcher: this.found.launcher,
      flags,
    };
  }

  /** Takes in the latest evidence. Returns the turn that it had before, if a turn began or ended since. */
  read(
    { title, report }: Pane,
    statusFile: string | null,
    lastOutputAt: number,
  ): { changed: boolean; turnBefore: Turn | null } {
    const last = this.#evidence;
    const isSame =
      last?.title === title && last.statusFile === statusFile && last.report?.count === report?.count;
    const process = isSame ? null : this.process;
    if (!process || !this.agent.integration) return { changed: false, turnBefore: null };

    // A report outlasts its sender, and a nested agent may write it too.
    const isOwnReport = report && process.family.some(({ pid }) => pid === report.pid);
    this.#evidence = { process, title, report, statusFile };
    const reading = this.agent.integration.read({ ...this.#evidence, report: isOwnReport ? report : null });
    const before = this.turn;
    const unseenTurn = before === "idle" && reading.turn === "idle" && reading.marker !== this.#marker;
    const was = JSON.stringify([before, this.conversation, this.pending]);
    if (reading.turn !== before || unseenTurn) this.#transcriptProblem = null;
    if (before === "idle" && reading.turn !== "idle") this.#turnBeganAt = lastOutputAt;
    if (reading.turn === "idle") this.#lastTurnAt = this.#turnBeganAt;
    this.turn = reading.turn;
    this.pending = reading.pending ?? null;
    this.#marker = reading.marker;
    this.promptedAt = reading.promptedAt ?? this.promptedAt;
    if (reading.conversation !== undefined) this.conversation = reading.conversation;
    return {
      changed: was !== JSON.stringify([this.turn, this.conversation, this.pending]),
      turnBefore: !last ? null : unseenTurn ? "working" : before === reading.turn ? null : before,
    };
  }

  /** Whether the conversation may have changed since it was last searched for. */
  get needsSearch(): boolean {
    return (
      Boolean(this.agent.integration?.findConversation) &&
      this.#evidence !== null &&
      this.#searchedAt !== this.#searchKey()
    );
  }

  /** A search that fails leaves the conversation as it was, and throws. */
  async searchConversation(machine: Machine, taken: ReadonlySet<string>): Promise<void> {
    const { process } = this;
    const find = this.agent.integration?.findConversation;
    if (!find || !process || !this.#evidence) return;
    this.#searchedAt = this.#searchKey();
    this.conversation = await find(
      machine,
      { ...this.#evidence, process, lastTurnAt: this.#lastTurnAt },
      taken,
    );
  }

  /** What it finds holds until the next turn, or the next check. */
  async checkTranscript(machine: Machine): Promise<void> {
    const { integration, label } = this.agent;
    if (!integration || !this.#place || !this.conversation) return;
    try {
      this.#transcriptProblem = (await integration.hasTranscript(machine, this.#place, this.conversation))
        ? null
        : `${label} has no transcript of this conversation, as before its first turn, so it could not be resumed.`;
      this.#transcriptCheckFailed = false;
    } catch (error) {
      this.#transcriptProblem = `The transcript could not be checked. ${reasonOf(error)}`;
      this.#transcriptCheckFailed = true;
    }
  }

  /**
   * Looks again for a transcript that could not be checked, or was missing before the agent last printed:
   * a turn can be too short to show in a title. Returns whether the answer changed.
   */
  async recheckTranscript(machine: Machine, lastOutputAt: number): Promise<boolean> {
    const before = this.#transcriptProblem;
    if (!before || (lastOutputAt === this.#outputAtCheck && !this.#transcriptCheckFailed)) return false;
    this.#outputAtCheck = lastOutputAt;
    await this.checkTranscript(machine);
    return this.#transcriptProblem !== before;
  }

  #searchKey(): string {
    return `${this.turn}/${this.found.family.length}/${this.turn === "idle" ? this.#evidence?.title : ""}`;
  }

  /** A guess is never replayed, and neither is a command without its flags: both can give more permission. */
  #knowsArguments(): boolean {
    const { row, args, launcher } = this.found;
    if (row.argvDoubt !== "joined") return !row.argvDoubt;
    // More than an interpreter and its script would have to be grouped too.
    return launcher.length <= 2 && needsNoGrouping(args, this.agent.integration?.flags ?? {});
  }

  #whyUnresumable(): string | null {
    const unknown = this.agent.integration?.whyUnknown ?? null;
    return this.whyNeverResumable() ?? (this.conversation ? this.#transcriptProblem : unknown);
  }

  /** What stands in the way however its turn ends. */
  whyNeverResumable(): string | null {
    const { integration, label } = this.agent;
    if (!integration) return `Moorage cannot resume ${label}.`;
    if (!this.#place) return `The folder and environment of ${label} could not be read.`;
    if (!this.#knowsArguments())
      return `The exact arguments of ${label} could not be read, so a wake might start it with other permissions.`;
    if (this.found.startedBy)
      return `${label} was started by ${this.found.startedBy}, which may not pass a conversation's id on. A wake would leave ${this.found.startedBy} out.`;
    // A conversation that is searched for may be found only once a turn has been seen.
    return this.conversation || this.#lastTurnAt === null ? null : integration.whyUnknown;
  }
}
