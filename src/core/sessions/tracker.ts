import PQueue from "p-queue";
import { identityKey } from "../../protocol/identity.ts";
import type { RunId } from "../../protocol/names.ts";
import { isPlainShell } from "../accounting/programs.ts";
import { shellOf } from "../accounting/terminal-shell.ts";
import { type Found, findFrontAgent } from "../agents/recognise.ts";
import type { RunningAgent } from "../agents/running-agent.ts";
import { STARTING_MS } from "../agents/screen-watch.ts";
import type { Machine, QuickLook } from "../machine/machine.ts";
import type { ProcessRow } from "../machine/snapshot.ts";
import type { Tmux } from "../machine/tmux/tmux.ts";
import { assertCanKeep } from "../machine/vault.ts";
import { CHEAP, type Observation, type Observer } from "../sessions/observer.ts";
import { Announcer } from "../support/announcer.ts";
import type { Clock } from "../support/clock.ts";
import { SharedRead } from "../support/queues.ts";
import type { TmuxSession } from "../tmux/session.ts";
import { type Followed, type FollowedPane, FollowedPanes, hasAgent, shellPidOf } from "./followed-panes.ts";
import { Inquiry, type InquiryContext, type Located } from "./inquiry.ts";
import { Stirring } from "./stirring.ts";
import { TurnReader } from "./turn-reader.ts";

export type TrackerContext = InquiryContext & { clock: Clock };

type Wanted = (followed: Followed) => boolean;

/** How often tmux is asked where it cannot tell us that a title or a screen has changed. */
const TITLE_POLL_MS = 2000;
const CHECKS_AT_ONCE = 4;

/** The only writer of presence and turns on one machine. */
export class AgentTracker {
  readonly changed: TurnReader["changed"];
  readonly turned: TurnReader["turned"];
  /** A table showed a shell at its prompt in one of its panes, and no agent there. */
  readonly vacated = new Announcer<TmuxSession>();

  /** Some pane is not at rest. */
  readonly stirred = new Announcer();
  /** A table has been taken in. */
  readonly applied = new Announcer<Observation>();

  readonly #machine: Machine;
  readonly #observer: Observer;
  readonly #context: TrackerContext;
  readonly #inquiry: Inquiry;
  readonly #panes: FollowedPanes;
  readonly #turns: TurnReader;
  readonly #stirring: Stirring;
  #applied: Promise<unknown> = Promise.resolve();
  #ownRead: Promise<unknown> | null = null;
  /** The latest table was too old to speak for some pane that has no known agent. */
  #passedOver = false;
  #listedAt = 0;
  readonly #closeLook = new SharedRead<RunId, QuickLook["processes"]>(async (runs) => {
    await this.#observer.list();
    const followed = [...new Set(runs)].flatMap((run) => this.#panes.of(run));
    const { processes } = await this.#turns.look(followed, false);
    for (const { running } of followed) running?.screen.expectChange();
    await this.#turns.update(followed);
    return processes;
  });
  readonly #ticks = new SharedRead<Wanted, void>((wants) =>
    this.#tick(this.#panes.all().filter((followed) => wants.some((isWanted) => isWanted(followed)))),
  );

  constructor(machine: Machine, tmux: Tmux, observer: Observer, context: TrackerContext) {
    this.#inquiry = new Inquiry(machine, tmux, context);
    this.#panes = new FollowedPanes(machine.can.bePolled);
    this.#turns = new TurnReader(machine, this.#panes, this.#inquiry);
    this.#stirring = new Stirring(machine);
    this.changed = this.#turns.changed;
    this.turned = this.#turns.turned;
    this.#machine = machine;
    this.#observer = observer;
    this.#context = context;
    observer.listed.listen(() => {
      this.#listedAt = context.clock.now();
      const changed = observer.listings ? this.#panes.follow(observer.listings, observer.readsBegun) : [];
      for (const followed of changed) this.#stirring.stir(followed);
    });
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
    return this.#panes.of(run).flatMap(({ running }) => running ?? []);
  }

  /** Its live panes, the active one first. */
  panesOf(run: RunId): FollowedPane[] {
    return this.#panes.of(run);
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
    const agents = this.#panes.all().filter(hasAgent);
    if (agents.length === 0) return;
    const isMended =
      agents.some(({ running }) => running.isUnkeepable) &&
      (await assertCanKeep(this.#machine).then(
        () => true,
        () => false,
      ));
    for (const { session, running } of agents)
      if (running?.needsCheckAgain(session.lastOutputAt) || (isMended && running?.isUnkeepable)) {
        await this.#inquiry.check(running);
        this.changed.announce(session);
      }
    await this.#turns.look(agents, false);
    await this.#turns.update(agents);
  }

  /** Looks again at these sessions' agents, and checks whether a wake could succeed. Their presence tells the answer. */
  async verify(runs: RunId[]): Promise<void> {
    const followed = runs.flatMap((run) => this.#panes.of(run));
    await this.#turns.update(followed, true);
    await new PQueue({ concurrency: CHECKS_AT_ONCE }).addAll(
      followed.map(
        ({ running }) =>
          async () =>
            running && this.#inquiry.check(running),
      ),
    );
  }

  /** Reads one session's turns and screens afresh. Returns those of its known agents that have their terminal now. */
  async lookAt(run: RunId): Promise<Located[]> {
    const processes = await this.#closeLook.get(run);
    return this.#panes
      .of(run)
      .filter(hasAgent)
      .filter((followed) => {
        const { pid, start } = followed.running.found.row;
        const [agent, shell] = [processes.get(pid), processes.get(shellPidOf(followed))];
        const { groupId } = followed.running.found.outermost;
        return (
          agent?.start === start &&
          !agent.stopped &&
          [groupId, agent.groupId].includes(shell?.frontGroupId ?? -1)
        );
      });
  }

  /** The cheap look, at some sessions. It reads a table only if the evidence asks for one. */
  tick(isWanted: (session: TmuxSession) => boolean = () => true): Promise<void> {
    return this.#ticks.get(({ session }) => isWanted(session));
  }

  /** For a little more than once a second: that look, at the panes in which anything has happened of late. */
  async tickStirring(): Promise<void> {
    const { stirring, hasTmuxRested } = this.#stirring.among(this.#panes.all(), this.#context.clock.now());
    if (stirring.length > 0) this.stirred.announce();
    else if (hasTmuxRested) return;
    const wanted = new Set(stirring);
    await this.#ticks
      .get((followed) => wanted.has(followed))
      .catch((error) => {
        for (const followed of stirring) this.#stirring.stir(followed);
        throw error;
      });
  }

  async #tick(all: Followed[]): Promise<void> {
    // Where it can, this look is also all that notices a new session, or a tmux that answers again.
    const { noticeSessions } = this.#machine.can;
    if (this.#panes.all().length === 0 && !noticeSessions) return;
    const known = all.map(({ running }) => running);
    const look = await this.#turns.look(all, true);
    const begun = this.#observer.readsBegun;
    let paneGone = false;
    all.forEach((followed, index) => {
      const { evidence, running } = followed;
      const own = look.processes.get(shellPidOf(followed));
      const agent = running && look.processes.get(running.found.row.pid);
      if (running && running === known[index] && agent?.start !== running.found.row.start) {
        this.#dropAgent(followed);
        evidence.raise(begun);
      }
      paneGone ||= !own;
      if (!own && followed.shell) {
        followed.shell = null;
        evidence.raise(begun);
      }
      const isSettled = Boolean(agent && !agent.stopped && agent.groupId === own?.frontGroupId);
      if (own) evidence.seeFront(own, look.processes.get(own.frontGroupId ?? 0), isSettled, begun);
    });

    const now = this.#context.clock.now();
    if (!this.#ownRead && all.some(({ evidence }) => evidence.isDue(now))) {
      // Not waited for: a slow table must not delay the next check of the agents that are known.
      this.#ownRead = this.#takeTable()
        // The title that an agent sets as it starts comes with that table, and outdates it.
        .then(() => this.#replacePassedOver())
        .finally(() => {
          this.#ownRead = null;
        });
    }
    const isSilent = ({ pane, running }: Followed) => {
      const way = running?.agent.integration?.speaksThrough;
      return way === "its screen" || (way === "tmux" && !pane.rings && !noticeSessions);
    };
    const mustPoll = now - this.#listedAt >= TITLE_POLL_MS && all.some(isSilent);
    if (paneGone || mustPoll || look.outdates(this.#observer.listings)) await this.#observer.list();
    await this.#turns.update(all.filter(({ running }, index) => running === known[index]));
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

  async #apply(observation: Observation): Promise<void> {
    const { account, order } = observation;
    const now = this.#context.clock.now();
    const isCurrent = ({ evidence }: Followed) => order > evidence.since;
    const panes = this.#panes.all().filter(isCurrent);
    const agents = this.#context.agents();
    const arrivals: { followed: Followed; found: Found }[] = [];

    for (const followed of panes) {
      const { session, pane, evidence, running } = followed;
      const rows: ProcessRow[] =
        (account.ok && account.groups.get(session.run)?.members.map(({ row }) => row)) || [];
      const root = shellOf(rows, pane.pid);
      const shellName = root && isPlainShell(root) ? root.name : null;
      const isAtPrompt = shellName !== null && root?.frontGroupId === root?.pid;
      const found = root && !isAtPrompt ? findFrontAgent(agents, rows, root.pid) : null;
      const leaderName = rows.find(({ pid }) => pid === root?.frontGroupId)?.name ?? null;
      // One that is starting may not yet have the process that will speak for it.
      const isStarting = found?.agent.integration && Date.now() - found.row.startedAt < STARTING_MS;
      const isKnown = found && running && identityKey(found.row) === identityKey(running.found.row);
      const isWhole = !isStarting || (isKnown && running.turn !== "unknown");
      evidence.answer(
        (found && isWhole) || isAtPrompt ? "explained" : "miss",
        { shell: root, shellName, leaderName },
        now,
      );
      followed.shell = root ?? followed.shell;
      // The table is read beside the listing, and so may be from before a launch that the listing shows as begun.
      followed.isVacant = isAtPrompt && !pane.isLaunching && !followed.wasLaunching;
      followed.wasLaunching = pane.isLaunching;
      // With no timer to check it, a table that lacks the agent is what shows that it is gone.
      if (root && running && !rows.some((row) => identityKey(row) === identityKey(running.found.row)))
        this.#dropAgent(followed);
      if (isKnown) running.found = found;
      else if (found) arrivals.push({ followed, found });
    }

    if (arrivals.length > 0) await this.#admit(arrivals, isCurrent);
    this.#passedOver = this.#panes.all().some((each) => !each.running && !isCurrent(each));
    for (const { session, isVacant, running } of panes)
      if (isVacant && !running) this.vacated.announce(session);
    this.applied.announce(observation);
  }

  /** An agent's first turn is read before anyone hears of it, so that finding one is never a change of turn. */
  async #admit(
    arrivals: { followed: Followed; found: Found }[],
    isCurrent: (followed: Followed) => boolean,
  ): Promise<void> {
    const met = await this.#inquiry.meet(arrivals.map(({ followed, found }) => ({ ...followed, found })));
    const admitted = arrivals.flatMap(({ followed }, index) => {
      if (!met[index] || !isCurrent(followed)) return [];
      followed.running = met[index];
      this.#stirring.stir(followed);
      return [followed];
    });
    await this.#turns.look(admitted, false);
    await this.#turns.update(admitted).catch(() => {});
    for (const followed of admitted.filter(isCurrent))
      if (followed.running?.turn !== "unknown") followed.evidence.explain();
  }

  #dropAgent(followed: Followed): void {
    followed.running = null;
    this.#stirring.stir(followed);
    this.changed.announce(followed.session);
  }
}
