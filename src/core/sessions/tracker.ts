import type { Turn } from "../../protocol/agents.ts";
import { groupBy, indexBy } from "../../protocol/collections.ts";
import { identityKey } from "../../protocol/identity.ts";
import type { RunId } from "../../protocol/names.ts";
import { isPlainShell } from "../accounting/programs.ts";
import type { Agent } from "../agents/agent.ts";
import { type Found, findFrontAgent } from "../agents/recognise.ts";
import { RunningAgent } from "../agents/running-agent.ts";
import { PLACE_VARIABLES, placeOf } from "../agents/variables.ts";
import type { Machine, QuickLook } from "../machine/machine.ts";
import type { ProcessRow } from "../machine/snapshot.ts";
import { CHEAP, type Observation, type Observer } from "../sessions/observer.ts";
import { Announcer } from "../support/announcer.ts";
import type { Clock } from "../support/clock.ts";
import { isOursToShow, type Listings, listedSessions, type Pane, type TmuxSession } from "../tmux/session.ts";
import { isSameSession } from "../tmux/session-key.ts";
import { PaneEvidence } from "./pane-evidence.ts";

type Followed = { session: TmuxSession; pane: Pane; evidence: PaneEvidence; running: RunningAgent | null };

export type TrackerContext = {
  clock: Clock;
  agents(): Agent[];
  /** Conversations that are known to belong to some node. */
  storedConversations(): Iterable<string>;
};

/** How often tmux is asked for titles where it cannot tell us that one changed. */
const TITLE_POLL_MS = 2000;

/** The only writer of presence and turns on one machine. */
export class AgentTracker {
  /** A session's presence, turn or conversation changed. */
  readonly changed = new Announcer<TmuxSession>();
  readonly turned = new Announcer<{ session: TmuxSession; from: Turn; to: Turn }>();
  /** A table showed nothing but shells at their prompts in front, and no agent. */
  readonly vacated = new Announcer<TmuxSession>();

  /** A table has been taken in. */
  readonly applied = new Announcer<Observation>();

  readonly #machine: Machine;
  readonly #observer: Observer;
  readonly #context: TrackerContext;
  #byPid = new Map<number, Followed>();
  #byRun = new Map<RunId, Followed[]>();
  #applied: Promise<unknown> = Promise.resolve();
  #ownRead: Promise<unknown> | null = null;
  /** The latest table was too old to speak for some pane that has no known agent. */
  #passedOver = false;
  #listedAt = 0;
  #looksBegun = 0;
  /** From the look that began last, so that a slow one never puts back an older turn. */
  #files: { order: number; texts: QuickLook["files"] } = { order: 0, texts: new Map() };

  constructor(machine: Machine, observer: Observer, context: TrackerContext) {
    this.#machine = machine;
    this.#observer = observer;
    this.#context = context;
    observer.listed.listen(() => observer.listings && this.#follow(observer.listings));
    observer.observed.listen((observation) => {
      // An agent that could not be looked into now is found again by the next table.
      this.#applied = this.#applied.then(() => this.#apply(observation)).catch(() => {});
    });
  }

  /** The agent of a session: that of its active pane, or else of any. */
  agentOf(run: RunId): RunningAgent | null {
    return this.agentsOf(run)[0] ?? null;
  }

  agentsOf(run: RunId): RunningAgent[] {
    return (this.#byRun.get(run) ?? []).flatMap(({ running }) => running ?? []);
  }

  /** Resolves when every table read so far has been taken in. */
  async caughtUp(): Promise<void> {
    await this.#ownRead;
    await this.#replacePassedOver();
  }

  /** Reads every turn afresh. */
  async refresh(): Promise<void> {
    await this.#replacePassedOver();
    await this.refreshKnown();
  }

  /** As `refresh`, but it never reads a table to find more agents. */
  async refreshKnown(): Promise<void> {
    await this.#applied;
    const running = [...this.#byPid.values()].filter((followed) => followed.running);
    if (running.length === 0) return;
    for (const { session, running: agent } of running) {
      if (await agent?.recheckTranscript(this.#machine, session.lastOutputAt)) this.changed.announce(session);
    }
    await this.#quickLook(false);
    this.#readTurns(running);
    await this.#search(running.filter(({ running }) => running?.needsSearch));
  }

  /** Searches again for these sessions' conversations, and then for their transcripts. Their presence tells the answer. */
  async verify(runs: RunId[]): Promise<void> {
    await this.#search(runs.flatMap((run) => this.#byRun.get(run) ?? []).filter(({ running }) => running));
    for (const run of runs) await this.agentOf(run)?.checkTranscript(this.#machine);
  }

  /** A fresh look at every pane's own process and agent. */
  async processStates(): Promise<QuickLook["processes"]> {
    return (await this.#quickLook(false)).processes;
  }

  /** The cheap look, a little more than once a second. It reads a table only if the evidence asks for one. */
  async tick(): Promise<void> {
    const all = [...this.#byPid.values()];
    // Where it can, this look is also all that notices a new session, or a tmux that answers again.
    const { noticeSessions } = this.#machine.can;
    if (all.length === 0 && !noticeSessions) return;
    const known = all.map(({ running }) => running);
    const look = await this.#quickLook(true);
    const begun = this.#observer.readsBegun;
    let paneGone = false;
    all.forEach((followed, index) => {
      const { pane, evidence, running } = followed;
      const own = look.processes.get(pane.pid);
      const agent = running && look.processes.get(running.found.row.pid);
      if (running && running === known[index] && agent?.start !== running.found.row.start) {
        this.#dropAgent(followed);
        evidence.raise(begun);
      }
      paneGone ||= !own;
      const isSettled = Boolean(agent && !agent.stopped && agent.groupId === own?.frontGroupId);
      if (own) evidence.seeFront(own, look.processes.get(own.frontGroupId ?? 0), isSettled, begun);
    });

    const now = this.#context.clock.now();
    if (!this.#ownRead && all.some(({ evidence }) => evidence.isDue(now))) {
      // Not waited for: a slow table must not delay the next check of the agents that are known.
      this.#ownRead = this.#takeTable().finally(() => {
        this.#ownRead = null;
      });
    }
    const mustPoll =
      !noticeSessions &&
      now - this.#listedAt >= TITLE_POLL_MS &&
      all.some(({ pane, running }) => !pane.rings && running?.agent.integration?.speaksThroughTmux);
    const hasFailed = noticeSessions && Object.values(this.#observer.listings ?? {}).some(({ ok }) => !ok);
    if (paneGone || look.tmuxChanged || mustPoll || hasFailed) await this.#observer.list();
    const withAgent = all.filter(({ running }, index) => running && running === known[index]);
    this.#readTurns(withAgent);
    await this.#search(withAgent.filter(({ running }) => running?.needsSearch));
  }

  #takeTable(): Promise<unknown> {
    return this.#observer.observe(CHEAP).then(
      () => this.#applied,
      () => {},
    );
  }

  /** Or a pane that nobody has looked into would be said to have no agent. Once, since panes may never rest. */
  async #replacePassedOver(): Promise<void> {
    await this.#applied;
    if (this.#passedOver) await this.#takeTable();
  }

  async #quickLook(listen: boolean): Promise<QuickLook> {
    const pids = new Set<number>();
    const files: string[] = [];
    // Always for all, since what is left out is let go of.
    for (const { pane, evidence, running } of this.#byPid.values()) {
      pids.add(pane.pid);
      if (evidence.frontPid) pids.add(evidence.frontPid);
      if (running) pids.add(running.found.row.pid);
      files.push(...(running?.statusPaths ?? []));
    }
    const order = ++this.#looksBegun;
    const look = await this.#machine.quickLook({ pids: [...pids], files, listen });
    if (order > this.#files.order) this.#files = { order, texts: look.files };
    return look;
  }

  /** A socket that did not answer changes nothing. */
  #follow(listings: Listings): void {
    this.#listedAt = this.#context.clock.now();
    const begun = this.#observer.readsBegun;
    const next = new Map([...this.#byPid].filter(([, { session }]) => !listings[session.socket].ok));
    for (const session of listedSessions(listings).filter(isOursToShow)) {
      for (const pane of session.panes) {
        if (next.has(pane.pid)) continue;
        const old = this.#byPid.get(pane.pid);
        // The table that came with this listing is recent enough for a pane that is new in it.
        const followed =
          old && isSameSession(old.session, session)
            ? old
            : { evidence: new PaneEvidence(this.#machine.can.bePolled), running: null };
        next.set(pane.pid, Object.assign(followed, { session, pane }));
        followed.evidence.seeTitle(pane.title, begun);
      }
    }
    this.#byPid = next;
    this.#byRun = groupBy(
      [...next.values()].sort((a, b) => Number(b.pane.active) - Number(a.pane.active)),
      ({ session }) => session.run,
    );
  }

  async #apply(observation: Observation): Promise<void> {
    const { account, order } = observation;
    const now = this.#context.clock.now();
    const isCurrent = ({ evidence }: Followed) => order > evidence.since;
    const panes = [...this.#byPid.values()].filter(isCurrent);
    const agents = this.#context.agents();
    const arrivals: { followed: Followed; found: Found }[] = [];
    const atPrompt = new Set<Followed>();

    for (const followed of panes) {
      const { session, pane, evidence, running } = followed;
      const rows: ProcessRow[] =
        (account.ok && account.groups.get(session.run)?.members.map(({ row }) => row)) || [];
      const root = rows.find(({ pid }) => pid === pane.pid);
      const shellName = root && isPlainShell(root) ? root.name : null;
      const found =
        shellName && root?.frontGroupId === root?.pid ? null : findFrontAgent(agents, rows, pane.pid);
      if (shellName && root?.frontGroupId === pane.pid) atPrompt.add(followed);
      const leaderName = rows.find(({ pid }) => pid === root?.frontGroupId)?.name ?? null;
      evidence.answer(found || atPrompt.has(followed) ? "explained" : "miss", { shellName, leaderName }, now);
      // With no timer to check it, a table that lacks the agent is what shows that it is gone.
      if (root && running && !rows.some((row) => identityKey(row) === identityKey(running.found.row)))
        this.#dropAgent(followed);
      if (found && running && identityKey(found.row) === identityKey(running.found.row))
        running.found = found;
      else if (found) arrivals.push({ followed, found });
    }

    if (arrivals.length > 0) await this.#admit(arrivals, isCurrent);
    this.#passedOver = [...this.#byPid.values()].some((each) => !each.running && !isCurrent(each));
    for (const [run, followed] of this.#byRun) {
      const [first] = followed;
      if (first && followed.every((each) => atPrompt.has(each)) && !this.agentOf(run))
        this.vacated.announce(first.session);
    }
    this.applied.announce(observation);
  }

  /** An agent's first turn is read before anyone hears of it, so that finding one is never a change of turn. */
  async #admit(
    arrivals: { followed: Followed; found: Found }[],
    isCurrent: (followed: Followed) => boolean,
  ): Promise<void> {
    const details = indexBy(
      await this.#machine.inspect(
        arrivals.map(({ found }) => found.row.pid),
        PLACE_VARIABLES,
      ),
      ({ pid }) => pid,
    );
    const admitted = arrivals.flatMap(({ followed, found }) => {
      const detail = details.get(found.row.pid);
      if (!detail || !isCurrent(followed)) return [];
      followed.running = new RunningAgent(found, placeOf(detail.variables, detail.folder));
      return [followed];
    });
    await this.#quickLook(false);
    this.#readTurns(admitted);
    await this.#search(admitted.filter(({ running }) => running?.needsSearch)).catch(() => {});
    for (const { session } of admitted) this.changed.announce(session);
  }

  #readTurns(panes: Followed[]): void {
    const files = this.#files.texts;
    for (const { session, pane, running } of panes) {
      if (!running) continue;
      const statusFile = running.statusPaths.map((path) => files.get(path)).find((text) => text != null);
      const { changed, turnBefore } = running.read(pane, statusFile ?? null, session.lastOutputAt);
      if (turnBefore) this.turned.announce({ session, from: turnBefore, to: running.turn });
      if (changed) this.changed.announce(session);
    }
  }

  async #search(panes: Followed[]): Promise<void> {
    if (panes.length === 0) return;
    const given = [...this.#byPid.values()].flatMap(({ running }) => running?.found.args ?? []);
    const taken = new Set([...this.#context.storedConversations(), ...given]);
    for (const { session, running } of panes) {
      await running?.searchConversation(this.#machine, taken);
      this.changed.announce(session);
    }
  }

  #dropAgent(followed: Followed): void {
    followed.running = null;
    this.changed.announce(followed.session);
  }
}
