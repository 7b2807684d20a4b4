import { existsSync } from "node:fs";
import type { AgentLibrary } from "../agents/library.ts";
import type { Machine } from "../machine/machine.ts";
import type { Layout } from "../store/layout.ts";
import { IndexThread } from "./index-thread.ts";
import type { Standing } from "./indexer.ts";
import type { AnswerTo, InputTo, Question } from "./questions.ts";
import { type Running, storesOn } from "./stores.ts";

type Parts = {
  path: string;
  machine: Machine;
  layout: Layout;
  agents: AgentLibrary;
  environment: NodeJS.ProcessEnv;
  isResident: boolean;
};

/** While the index catches up, `progress` hears each answer so far. The last comes when time is up or the signal aborts. */
export type Following<Answer> = {
  refresh?: boolean | undefined;
  timeoutMs?: number | undefined;
  signal?: AbortSignal;
  progress?(answer: Answer): unknown;
};

const PROGRESS_MS = 400;

/** The index of all conversations on this machine, as the supervisor's own thread sees it. */
export class ConversationIndex {
  readonly #parts: Parts;
  readonly #thread: IndexThread;

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#thread = new IndexThread({ path: parts.path, watches: parts.isResident });
  }

  /** Begins to index before anybody asks. Where no agent has stored anything, it spares the thread's memory. */
  async begin(): Promise<void> {
    const { path, machine } = this.#parts;
    const { stores } = await storesOn(machine, this.#parts);
    if (existsSync(path) || stores.some(({ folder }) => existsSync(folder)))
      await this.#thread.ask({
        question: "nothing",
        input: {},
        first: { stores, look: "changes" },
        patienceMs: 0,
      });
  }

  async ask<Name extends Question>(
    question: Name,
    input: InputTo<Name>,
    {
      refresh,
      timeoutMs = Number.POSITIVE_INFINITY,
      signal,
      progress,
    }: Following<AnswerTo<Name> & Standing> = {},
    running?: Promise<Running[]>,
  ): Promise<AnswerTo<Name> & Standing> {
    this.#thread.start();
    const { stores, warnings } = await storesOn(this.#parts.machine, this.#parts, running);
    const deadline = performance.now() + timeoutMs;
    for (let isFirst = true; ; isFirst = false) {
      const first = isFirst ? ({ stores, look: refresh ? "all" : "changes" } as const) : null;
      const patienceMs = Math.max(0, Math.min(PROGRESS_MS, deadline - performance.now()));
      const answer = (await this.#thread.ask({ question, input, first, patienceMs })) as AnswerTo<Name> &
        Standing;
      answer.warnings.push(...warnings);
      answer.complete &&= warnings.length === 0;
      if (!answer.indexing || signal?.aborted || performance.now() >= deadline) return answer;
      await progress?.(answer);
    }
  }

  close(): Promise<void> {
    return this.#thread.close();
  }
}
