import { groupBy, indexBy } from "../../protocol/collections.ts";
import { identityKey } from "../../protocol/identity.ts";
import type { Agent } from "../agents/agent.ts";
import { particularsOf } from "../agents/particulars.ts";
import type { Found } from "../agents/recognise.ts";
import { RunningAgent } from "../agents/running-agent.ts";
import { variablesToRead } from "../agents/variables.ts";
import type { Details, Machine } from "../machine/machine.ts";
import { readScreens } from "../machine/tmux/screens.ts";
import type { Tmux } from "../machine/tmux/tmux.ts";
import type { Resumption } from "../store/resumption.ts";
import { pollUntil } from "../support/clock.ts";
import type { Pane, TmuxSession } from "../tmux/session.ts";

export type InquiryContext = {
  agents(): Agent[];
  /** Those of every node. */
  storedResumptions(): Resumption[];
  /** Whether the user's login shell finds it. */
  isInstalled(machine: Machine, agent: Agent): Promise<boolean>;
};

/** While a process turns into another program, as `env` does into `node`, it shows no environment. */
const EXEC_MS = 300;
const YOUNG_MS = 5000;

type Where = { session: TmuxSession; pane: Pane };
export type Located = Where & { running: RunningAgent };

/** The closer looks at agents: into their processes, at their screens, and through their files. */
export class Inquiry {
  readonly #machine: Machine;
  readonly #tmux: Tmux;
  readonly #context: InquiryContext;

  constructor(machine: Machine, tmux: Tmux, context: InquiryContext) {
    this.#machine = machine;
    this.#tmux = tmux;
    this.#context = context;
  }

  /** Null for one that has gone. */
  async meet(arrivals: (Where & { found: Found })[]): Promise<(RunningAgent | null)[]> {
    const pids = arrivals.map(({ found }) => found.row.pid);
    let details = new Map<number, Details>();
    await pollUntil(async () => {
      details = indexBy(
        await this.#machine.inspect(pids, variablesToRead(this.#context.agents())),
        ({ pid }) => pid,
      );
      return arrivals.every(
        ({ found: { row } }) => Date.now() - row.startedAt > YOUNG_MS || details.get(row.pid)?.variables.HOME,
      );
    }, EXEC_MS);
    const stored = indexBy(this.#context.storedResumptions(), ({ secrets }) => secrets?.process);
    return Promise.all(
      arrivals.map(async ({ found, session, pane }) => {
        const { row } = found;
        const detail = details.get(row.pid);
        if (!detail) return null;
        const particulars = await particularsOf(this.#machine, found, detail, () =>
          this.#tmux.shellScreen(session, pane),
        );
        return new RunningAgent(found, particulars, stored.get(identityKey(row))?.conversation ?? null);
      }),
    );
  }

  /** One call of tmux for all of them. */
  async look(agents: Located[]): Promise<void> {
    const at = Date.now();
    for (const [socket, each] of groupBy(agents, ({ session }) => session.socket)) {
      const ids = each.map(({ pane }) => pane.id);
      const screens = await readScreens(this.#machine, socket, ids);
      for (const [index, { running }] of each.entries()) running.screen.see(screens[index] ?? null, at);
    }
  }

  /** `all` are the machine's agents. The younger has fewer to choose from, and what it has is then no other's. */
  async search(agents: Located[], all: RunningAgent[]): Promise<void> {
    const stored = this.#context.storedResumptions().map(({ conversation }) => conversation);
    for (const { session, pane, running } of agents.toSorted(
      (a, b) => b.running.found.row.start - a.running.found.row.start,
    )) {
      const others = all.map((other) => (other === running ? null : other.conversation));
      await running.search(this.#machine, {
        taken: new Set([...stored, ...others].flatMap((id) => id ?? [])),
        lastOutputAt: session.lastOutputAt,
        readPane: (lines) => this.#tmux.history(session, { lines, colours: false, paneId: pane.id }),
      });
    }
  }

  check(running: RunningAgent): Promise<void> {
    return running.check(this.#machine, (agent) => this.#context.isInstalled(this.#machine, agent));
  }
}
