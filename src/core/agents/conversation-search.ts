import type { Turn } from "../../protocol/agents.ts";
import { reasonOf } from "../../protocol/reply.ts";
import type { Machine } from "../machine/machine.ts";
import type { Agent, Evidence, Finding, Search } from "./agent.ts";
import type { Found } from "./recognise.ts";
import type { ScreenWatch } from "./screen-watch.ts";

type Subject = { agent: Agent; found: Found; screen: ScreenWatch; turn: Turn; conversation: string | null };

/** A conversation that could not be told may show later without any sign, as when a lock is let go of. */
const SEARCH_AGAIN_MS = 15_000;

/** Which conversation a running agent has open, and when to look for that again. */
export class ConversationSearch {
  finding: Finding;
  /** A search that fails leaves the conversation as it was, and spares this agent alone until one succeeds. */
  failure: string | null = null;
  readonly #subject: Subject;
  #searchedAt: string | null = null;

  /** `known` is the conversation that its node has stored for this very process. */
  constructor(subject: Subject, known: string | null) {
    this.#subject = subject;
    this.finding = { conversation: subject.agent.integration?.findConversation ? known : null };
  }

  /** Whether the conversation may have changed since it was last searched for. */
  isDue(evidence: Evidence, outputAt: number): boolean {
    const { agent, conversation, screen } = this.#subject;
    return (
      Boolean(agent.integration?.findConversation) &&
      // A draft is sent or cleared before anything comes of it.
      !(conversation && this.#searchedAt && screen.sight?.shows === "a draft") &&
      this.#searchedAt !== this.#keyOf(evidence, outputAt)
    );
  }

  async run(machine: Machine, search: Omit<Search, "known">, outputAt: number): Promise<void> {
    const subject = this.#subject;
    const find = subject.agent.integration?.findConversation;
    if (!find) return;
    this.#searchedAt = this.#keyOf(search, outputAt);
    try {
      const known = subject.conversation;
      const finding = await find(machine, { ...search, known });
      // No agent changes its conversation in a turn, and one that was learnt meanwhile is newer than this search.
      if (finding.conversation || (subject.conversation === known && !(known && subject.turn === "working")))
        this.finding = finding;
      this.failure = null;
    } catch (error) {
      this.failure = reasonOf(error);
    }
  }

  #keyOf({ title, statusFile }: Evidence, outputAt: number): string {
    const { agent, conversation, found, screen, turn } = this.#subject;
    const isStuck = this.failure !== null || (!conversation && !agent.integration?.question);
    const status = this.finding.ignoresStatus ? "" : statusFile?.length;
    const atRest = turn === "idle" ? `${title}/${status}/${screen.edition}/${outputAt}` : "";
    return `${isStuck ? Math.floor(performance.now() / SEARCH_AGAIN_MS) : ""}/${turn}/${found.family.length}/${atRest}`;
  }
}
