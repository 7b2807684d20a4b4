import type { Move } from "../agents/course.ts";
import type { RunningAgent } from "../agents/running-agent.ts";
import type { Machine, QuickLook } from "../machine/machine.ts";
import { Announcer } from "../support/announcer.ts";
import type { TmuxSession } from "../tmux/session.ts";
import { type Followed, type FollowedPanes, hasAgent, shellPidOf } from "./followed-panes.ts";
import type { Inquiry, Located } from "./inquiry.ts";

/** Reads what the agents that are known are doing. It needs no process table. */
export class TurnReader {
  /** A session's presence, turn or conversation changed. */
  readonly changed = new Announcer<TmuxSession>();
  readonly turned = new Announcer<Move & { session: TmuxSession }>();

  readonly #machine: Machine;
  readonly #panes: FollowedPanes;
  readonly #inquiry: Inquiry;
  #looksBegun = 0;
  /** Each agent's status file, from the look that began last, so that a slow one never puts back an older turn. */
  readonly #statuses = new WeakMap<RunningAgent, { order: number; text: string | null }>();

  constructor(machine: Machine, panes: FollowedPanes, inquiry: Inquiry) {
    this.#machine = machine;
    this.#panes = panes;
    this.#inquiry = inquiry;
  }

  /** At each pane's own process, its agent, and that agent's status file. */
  async look(panes: Followed[], listen: boolean): Promise<QuickLook> {
    const pids = panes.flatMap((each) => [
      shellPidOf(each),
      each.evidence.frontPid,
      each.running?.found.row.pid,
    ]);
    const asked = panes.flatMap(({ running }) => (running ? { running, files: running.statusPaths } : []));
    const order = ++this.#looksBegun;
    const look = await this.#machine.quickLook({
      pids: [...new Set(pids.flatMap((pid) => pid || []))],
      files: asked.flatMap(({ files }) => files),
      listen,
    });
    for (const { running, files } of asked) {
      const text = files.map((path) => look.files.get(path)).find((each) => each != null) ?? null;
      if (order > (this.#statuses.get(running)?.order ?? 0)) this.#statuses.set(running, { order, text });
    }
    return look;
  }

  /** Reads what each agent says, then its screen, and then whichever files that makes worth a look. */
  async update(panes: Followed[], isThorough = false): Promise<void> {
    const agents = panes.filter(hasAgent).map(({ session, pane, running }) => ({ session, pane, running }));
    for (const { pane, running } of agents) {
      running.read(pane, this.#statuses.get(running)?.text ?? null);
      if (isThorough) running.screen.expectChange();
    }
    try {
      await this.#inquiry.look(
        agents.filter(({ session, running }) => running.needsLook(session.lastOutputAt)),
      );
    } finally {
      this.#settle(agents);
    }
    for (const { running } of agents) if (running.hasMoved) await running.followMove(this.#machine);
    const due = agents.filter(({ running }) => isThorough || running.needsSearch);
    if (due.length > 0)
      await this.#inquiry.search(
        due,
        this.#panes.all().flatMap(({ running }) => running ?? []),
      );
    this.#settle(agents);
  }

  #settle(agents: Located[]): void {
    for (const { session, running } of agents) {
      const { changed, move } = running.settle(session.lastOutputAt);
      if (move) this.turned.announce({ session, ...move });
      if (changed) this.changed.announce(session);
    }
  }
}
