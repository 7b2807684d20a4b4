import type { Presence, Turn } from "../../protocol/agents.ts";
import type { Machine } from "../machine/machine.ts";
import type { Invocation, Resumption } from "../store/resumption.ts";
import type { Pane } from "../tmux/session.ts";
import type { Agent, AgentProcess, Evidence, Finding, Reading, Search, Sight } from "./agent.ts";
import { ConversationSearch } from "./conversation-search.ts";
import { Course, type Move } from "./course.ts";
import { hasFlag, repeatable } from "./flags.ts";
import type { Particulars } from "./particulars.ts";
import type { Found } from "./recognise.ts";
import { type Standing, whyArgumentsAreLost, whyNeverResumable, whyUnresumable } from "./resumability.ts";
import { ScreenWatch } from "./screen-watch.ts";
import { LastCheck } from "./wake-check.ts";

const TURN_SHOWN: Partial<Record<Sight["shows"], Turn>> = {
  "a dialog": "needs-you",
  "a turn": "working",
  "its start": "unknown",
};

/** One agent process, and what it is doing. It is never stored: a restart derives it again. */
export class RunningAgent {
  readonly agent: Agent;
  readonly screen: ScreenWatch;
  found: Found;
  turn: Turn = "unknown";
  promptedAt: number | null = null;
  /** When it was first seen at work, by its machine's clock. */
  turnBeganAt: number | null = null;
  /** What it has just said when it was asked for its conversation. */
  answer: string | null = null;
  /** Its reply to a prompt of ours, until it is seen to leave its empty prompt. `keys` are its session's from when it took that prompt. */
  lastReply: { conversation: string | null; text: string; keys: string } | null = null;
  readonly #isHeadless: boolean;
  #isMoving: boolean;
  #particulars: Particulars;
  #evidence: Evidence | null = null;
  #reading: Reading = { turn: "unknown" };
  readonly #search: ConversationSearch;
  readonly #check = new LastCheck();
  #outputAt = 0;
  /** The conversation in which it was last seen to end a turn. */
  #workedIn: string | null | undefined;
  readonly #course = new Course();
  #summary: string | null = null;

  /** `known` is the conversation that its node has stored for this very process. */
  constructor(found: Found, particulars: Particulars, known: string | null) {
    this.agent = found.agent;
    this.found = found;
    this.#particulars = particulars;
    const grammar = found.agent.integration?.grammar ?? { once: "" };
    this.#isHeadless = hasFlag(particulars.args ?? [], grammar, grammar.headless);
    this.#isMoving = hasFlag(particulars.args ?? [], grammar, grammar.moving);
    this.screen = new ScreenWatch(found.agent.integration?.readScreen);
    this.#search = new ConversationSearch(this, known);
  }

  get process(): AgentProcess | null {
    const { place, args } = this.#particulars;
    const { row, family } = this.found;
    return place && { ...place, row, family, args: args ?? this.found.args };
  }

  get statusPaths(): string[] {
    const { process } = this;
    return (process && this.agent.integration?.statusFiles?.(process)) ?? [];
  }

  get conversation(): string | null {
    return this.answer ?? this.#search.finding.conversation;
  }

  /** What it has said when it was asked counts until a search finds otherwise. */
  learn(conversation: string | null): void {
    if (conversation && !this.#search.finding.conversation) this.#search.finding = { conversation };
  }

  /** What was traced of one outside Moorage, where no search has told. */
  conclude(finding: Finding): void {
    this.#search.finding = finding;
  }

  /** What it says itself. */
  get reading(): Reading {
    return this.#reading;
  }

  /** A line that was entered before this is not at its prompt: it started the agent, or was taken. */
  get listensSince(): number {
    return this.promptedAt ?? this.found.row.startedAt;
  }

  get pending(): string | null {
    return (
      this.#reading.pending ??
      this.#search.finding.pending ??
      this.screen.sight?.pending ??
      (this.#reading.isUnreported ? this.#checked?.transcript?.pending : null) ??
      null
    );
  }

  /** Its permission mode as it last stood, or its narrowest while that cannot be told. */
  get mode(): string | null {
    if (this.#isModeHidden) return this.agent.integration?.modes?.[0] ?? null;
    return this.screen.mode ?? this.#checked?.transcript?.mode ?? null;
  }

  /** It has had no turn, as far as anything tells. */
  get isFresh(): boolean {
    const { conversation } = this;
    const wasPrompted = this.#reading.wasPrompted ?? this.#search.finding.wasPrompted;
    if (wasPrompted || this.screen.sight?.wasPrompted || this.#checked?.transcript) return false;
    if (!conversation) return wasPrompted === false;
    const hasWorked = wasPrompted === undefined && this.#workedIn === conversation;
    return !hasWorked && !this.process?.args.some((word) => word.endsWith(conversation));
  }

  /** Its conversation can be had by typing a command that changes nothing. */
  get canBeAsked(): boolean {
    return (
      Boolean(this.agent.integration?.question) &&
      this.turn === "idle" &&
      this.screen.sight?.shows === "an empty prompt"
    );
  }

  /** Nobody has typed since a prompt of ours, whose reply is in sight. So it is in the conversation that recorded that. */
  restsAtReply(keys: string): boolean {
    const { lastReply: reply, conversation, screen } = this;
    return reply?.keys === keys && reply.conversation === conversation && screen.showsEndOf(reply.text);
  }

  /** Its screen is of a kind that we do not know, but it says itself when it is at its prompt and when at a dialog. */
  get isTakenAtItsWord(): boolean {
    return (
      Boolean(this.agent.integration?.drawsBeforeSpeaking) && !this.screen.wasUnderstood && !this.screen.sight
    );
  }

  get presence(): Presence {
    const { name, label } = this.agent;
    return {
      name,
      label,
      pid: this.found.row.pid,
      conversation: this.conversation,
      unresumable: whyUnresumable(this.#standing),
    };
  }

  get invocation(): Invocation | null {
    const { args } = this.#particulars;
    const { launcher, row, outermost } = this.found;
    const grammar = this.agent.integration?.grammar;
    return args && grammar
      ? { launcher, args: repeatable(args, grammar), isWrapped: outermost.pid !== row.pid }
      : null;
  }

  /** All of it that is no secret. */
  get resumption(): Resumption | null {
    const { place } = this.#particulars;
    if (!this.agent.integration || !place) return null;
    const { conversation, isFresh, mode } = this;
    const missing = whyArgumentsAreLost(this.agent, this.#particulars.args);
    return { ...place, agent: this.agent.name, conversation, isFresh, mode, ...(missing && { missing }) };
  }

  /** Whether its screen can add to what it says itself, and may have changed. */
  needsLook(lastOutputAt: number): boolean {
    const { turn } = this.#reading;
    return (
      (turn === "idle" || turn === "unknown") &&
      !this.#isHeadless &&
      this.screen.isDue(lastOutputAt, turn === "unknown")
    );
  }

  /** Takes in the latest evidence. Nothing follows from it until `settle`. */
  read({ title, report }: Pick<Pane, "title" | "report">, statusFile: string | null): void {
    const last = this.#evidence;
    const isSame =
      last?.title === title &&
      last.statusFile === statusFile &&
      JSON.stringify(last.report) === JSON.stringify(report);
    const process = isSame ? null : this.process;
    if (!process) return;
    this.#evidence = { process, title, report, statusFile };
    // A report outlasts its sender, and a nested agent may write it too.
    const isOwnReport = report && process.family.some(({ pid }) => pid === report.pid);
    this.#reading = this.agent.integration?.read?.({
      ...this.#evidence,
      report: isOwnReport ? report : null,
    }) ?? { turn: "unknown" };
    this.promptedAt = this.#reading.promptedAt ?? this.promptedAt;
    if (this.#reading.conversation !== undefined)
      this.#search.finding = { conversation: this.#reading.conversation };
    this.screen.expectChange();
  }

  /** `move` is there if a turn began or ended since it last settled. */
  settle(lastOutputAt: number): { changed: boolean; move: Move | null } {
    const [before, turn] = [this.turn, this.#turnNow()];
    const marker = this.#reading.marker ?? this.screen.sight?.marker;
    const { move, isNews } = this.#course.advance(turn, marker, this.promptedAt);
    if (isNews) this.#check.forget();
    if (turn !== "idle" || this.screen.sight?.shows !== "an empty prompt") this.lastReply = null;
    if (turn !== before) this.screen.countAfresh();
    if (turn === "working") this.turnBeganAt ??= lastOutputAt;
    if (move?.from === "working" && turn === "idle" && !move.wasMissed) this.#workedIn = this.conversation;
    this.turn = turn;
    this.#outputAt = lastOutputAt;
    const summary = JSON.stringify([
      turn,
      this.conversation,
      this.pending,
      this.mode,
      this.isFresh,
      this.canBeAsked,
      this.#isMoving,
      this.#search.failure,
    ]);
    const changed = summary !== this.#summary;
    this.#summary = summary;
    return { changed, move };
  }

  get needsSearch(): boolean {
    return this.#evidence !== null && this.#search.isDue(this.#evidence, this.#outputAt);
  }

  async search(machine: Machine, around: Pick<Search, "readPane" | "taken" | "lastOutputAt">): Promise<void> {
    const { process } = this;
    if (process && this.#evidence)
      await this.#search.run(machine, { ...this.#evidence, ...around, process }, this.#outputAt);
  }

  /** It goes to a folder of its own as it starts, and that has not been read yet. */
  get hasMoved(): boolean {
    return this.#isMoving && this.turn !== "unknown" && this.turn !== "needs-you";
  }

  async followMove(machine: Machine): Promise<void> {
    const { place } = this.#particulars;
    const pids = this.found.family.flatMap(({ pid, groupId }) =>
      groupId === this.found.row.groupId ? pid : [],
    );
    const folder = (await machine.inspect(pids.slice(-1), []))[0]?.folder;
    if (place && folder) this.#particulars = { ...this.#particulars, place: { ...place, folder } };
    this.#isMoving = false;
  }

  /** Whether a wake could succeed. What it finds holds until the next turn, or the next check. */
  async check(machine: Machine, isInstalled: (agent: Agent) => Promise<boolean>): Promise<void> {
    const { process, invocation, conversation, agent } = this;
    if (!process || !invocation) return;
    const { path } = this.#particulars;
    await this.#check.make(machine, { agent, process, invocation, conversation, path, isInstalled });
  }

  /** At its last check, its machine could not keep what a wake needs. */
  get isUnkeepable(): boolean {
    return this.#checked?.isUnkeepable ?? false;
  }

  needsCheckAgain(lastOutputAt: number): boolean {
    return this.#check.isDueAgain(this.conversation, lastOutputAt);
  }

  /** What stands in the way however its turn ends. */
  whyNeverResumable(): string | null {
    return whyNeverResumable(this.#standing);
  }

  get #standing(): Standing {
    const { agent, conversation, isFresh, canBeAsked } = this;
    return {
      ...{ ...this.#particulars, agent, conversation, isFresh, canBeAsked },
      startedBy: this.found.startedBy,
      hasWorkedUnlinked: this.#workedIn === null,
      isModeHidden: this.#isModeHidden,
      isModeChanged: this.screen.sight?.isModeChanged ?? false,
      searchFailure: this.#search.failure,
      check: this.#checked,
    };
  }

  /** Its transcript is no help then, since a key changes the mode without a record. */
  get #isModeHidden(): boolean {
    return this.agent.integration?.modes !== undefined && this.screen.wasUnderstood && !this.screen.mode;
  }

  get #checked() {
    return this.#check.of(this.conversation);
  }

  /** A run without its screen sets no title, so what its pane shows was left by an earlier one. */
  #turnNow(): Turn {
    const { turn } = this.#reading;
    const shows = this.screen.sight?.shows;
    if (this.#isHeadless) return "unknown";
    if (turn === "working" || turn === "needs-you" || !shows) return turn;
    return TURN_SHOWN[shows] ?? (this.agent.integration?.speaksThrough === "its screen" ? "idle" : turn);
  }
}
