import { setImmediate as nextTurn } from "node:timers/promises";
import type { Turn } from "../../protocol/agents.ts";
import type { RunId } from "../../protocol/names.ts";
import { attempt, failure, unwrap } from "../../protocol/reply.ts";
import { memberRows } from "../accounting/targets.ts";
import { memoryOf } from "../accounting/totals.ts";
import type { RunningAgent } from "../agents/running-agent.ts";
import type { ProcessRow } from "../machine/snapshot.ts";
import type { StoredPrompt } from "../store/prompts.ts";
import type { Store } from "../store/store.ts";
import { isOursToShow, listedSessions, type TmuxSession } from "../tmux/session.ts";
import type { Activity } from "./activity.ts";
import type { Attention } from "./attention.ts";
import type { Claimants } from "./claimants.ts";
import type { Claims } from "./claims.ts";
import type { MachineHandle } from "./handle.ts";
import { CHEAP, EXACT, FULL, TREND, WHOLE, WITH_CLIENTS } from "./observer.ts";
import type { AgentView, SessionView, View } from "./view.ts";

/** Each names the process table that it reads, and how the agents are then brought up to date. */
const DEPTHS = {
  /** No table, and so no proof that anything is safe. */
  listing: { table: null, agents: null },
  sample: { table: TREND, agents: "refresh" },
  quick: { table: CHEAP, agents: "refresh" },
  /** What serves others is no job, and only a look at its clients shows that. */
  judging: { table: WITH_CLIENTS, agents: "refresh" },
  exact: { table: EXACT, agents: "refresh" },
  full: { table: FULL, agents: "refresh" },
  /** These two judge no turn, and over SSH take one round trip. */
  sweep: { table: WHOLE, agents: "caughtUp" },
  beforeKill: { table: EXACT, agents: "caughtUp" },
  /** Its table must not grow old while another is read. */
  beforeSleep: { table: EXACT, agents: "refreshKnown" },
} as const;

type Depth = keyof typeof DEPTHS;

type Parts = Pick<Store, "layout" | "settings" | "prompts" | "marks" | "log"> & {
  claims: Claims;
  claimants: Claimants;
  activity: Activity;
  attention: Attention;
  isResident: boolean;
};

type Read = Pick<View, "listings" | "memory" | "account" | "unrecorded">;

/** Gathers the evidence that every policy judges by. */
export class Reader {
  readonly #parts: Parts;
  /** Callers who share a table share its view too, or hundreds of sleeps would each describe every session. */
  readonly #views = new WeakMap<Read, Partial<Record<Depth, Promise<View>>>>();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** All that it holds was read after it was asked for. What could not be read is a failure within it. */
  async read(handle: MachineHandle, depth: Depth): Promise<View> {
    const { table } = DEPTHS[depth];
    const doubts = this.#parts.claims.refresh(handle.machine);
    const read = await (table ? handle.observer.observe(table) : withoutTable(handle));
    const views = this.#views.get(read) ?? {};
    this.#views.set(read, views);
    views[depth] ??= this.#viewOf(handle, depth, read, doubts);
    return views[depth];
  }

  /**
   * Looks more closely at the sessions that a policy would put to sleep, which costs too much to do for all: whether
   * their agents can be resumed, and whether anything in them is at work. If one must stay, the policy may choose
   * another. It throws if the agents' turns could not be read.
   */
  async verify(
    handle: MachineHandle,
    first: View,
    choose: (view: View) => RunId[],
    check: "transcripts" | "work too" = "work too",
  ): Promise<View> {
    unwrap(first.turns);
    const verified = new Set<RunId>();
    const isRemembered = ({ work }: SessionView) => work !== null && check === "work too";
    let view = {
      ...first,
      sessions: first.sessions.map((each) => (isRemembered(each) ? { ...each, work: null } : each)),
    };
    for (;;) {
      const chosen = choose(view).filter((run) => !verified.has(run));
      if (chosen.length === 0) return view;
      for (const run of chosen) verified.add(run);
      await Promise.all([
        handle.tracker.verify(chosen),
        check === "work too" && this.#lookForWork(handle, view, chosen, false),
      ]);
      view = this.#describeAgain(handle, view, chosen);
    }
  }

  /** Adds any work that has been done in a session since it was verified. It does not wait. */
  async withWorkSince(handle: MachineHandle, view: View, run: RunId): Promise<View> {
    await this.#lookForWork(handle, view, [run], true);
    return this.#describeAgain(handle, view, [run]);
  }

  async #lookForWork(
    { work, jobs }: MachineHandle,
    { account }: View,
    runs: RunId[],
    sinceLastLook: boolean,
  ) {
    const groups = runs.flatMap((run) => (account.ok && account.groups.get(run)) || []);
    await work.look(
      new Map(groups.map((group) => [group.origin.run, jobs.suspectsIn(group)])),
      sinceLastLook,
    );
  }

  #describeAgain(handle: MachineHandle, view: View, runs: RunId[]) {
    const sessions = view.sessions.map((session) =>
      runs.includes(session.ref.run) ? this.#describe(handle, view, session.listed) : session,
    );
    return { ...view, sessions };
  }

  async #viewOf(
    handle: MachineHandle,
    depth: Depth,
    read: Read,
    refreshed: Promise<string[]>,
  ): Promise<View> {
    const { machine, observer, tracker, jobs } = handle;
    const { agents } = DEPTHS[depth];
    const answered = Object.values(read.listings).some(({ ok }) => ok);
    const doubts = await refreshed;
    const turns = await attempt(async () => {
      if (agents && answered) await tracker[agents]();
      if (read.account.ok && depth !== "beforeKill") await jobs.learn(read.account);
      return {};
    });
    // A turn of its own, so that key presses pass between the table and the view.
    await nextTurn();
    this.#parts.activity.heartbeat();
    return {
      ...read,
      turns,
      machine,
      doubts,
      settings: this.#parts.settings.read(),
      nodes: this.#parts.layout.nodesOn(machine.id),
      titles: this.#titlesIn(machine.id, read),
      warningSince: observer.warningSince,
      sessions: listedSessions(read.listings)
        .filter(isOursToShow)
        .map((listed) => this.#describe(handle, read, listed)),
    };
  }

  #titlesIn(machine: string, { account }: Read): View["titles"] {
    const titles = new Map<RunId, string>();
    for (const { origin } of account.ok ? account.groups.values() : []) {
      const title = this.#parts.log.titleOf(machine, origin);
      if (title !== null) titles.set(origin.run, title);
    }
    return titles;
  }

  #describe(
    { machine, tracker, jobs, work }: MachineHandle,
    { account }: Read,
    listed: TmuxSession,
  ): SessionView {
    const { layout, prompts, marks, claims, claimants, activity, attention, isResident } = this.#parts;
    const { socket, name, run } = listed;
    const ref = { machine: machine.id, socket, name, run };
    const node = layout.nodeOf(ref);
    const group = account.ok ? account.groups.get(run) : undefined;
    const rows = memberRows(group ? [group] : []);
    const agents = tracker.agentsOf(run);
    const uninspected = account.ok ? whyUnseen(listed, rows) : account.reason;
    return Object.assign(claims.of(machine.id, listed), {
      ref,
      listed,
      watched: attention.isWatched(listed),
      pinned: node?.pinned ?? false,
      isPromptComing: ["queued", "entering"].includes(prompts.waitingAt(node?.id ?? null)[0]?.state ?? ""),
      isInTurn: isInTurn(prompts.of(node?.id ?? null)[0], isResident),
      onOpenCanvas: Boolean(node && claimants.hasWindow && layout.project(node.projectId).open),
      uninspected,
      job: group ? jobs.in(group) : null,
      work: work.lastFound(run, rows),
      agent: describeAgents(agents, activity.typedSinceTurn(listed, agents[0]?.listensSince ?? null)),
      failure: activity.lastFailure(run),
      lastActiveAt: activity.lastActiveAt(run),
      attendedAt: activity.attendedAt(run),
      visits: marks.of(node?.id ?? null).visits,
      memoryBytes: group && !uninspected ? memoryOf(rows) : null,
    });
  }
}

/** By then an agent that has taken a prompt says itself that it works. */
const TAKING_MS = 5000;

/** Only a resident supervisor sees a prompt through. Without one, it stays `taken` after its turn has ended. */
const isInTurn = (prompt: StoredPrompt | undefined, isResident: boolean): boolean =>
  prompt?.state === "entering" ||
  (prompt?.state === "taken" && (isResident || Date.now() - prompt.attempt.at < TAKING_MS));

async function withoutTable({ observer }: MachineHandle): Promise<Read> {
  const [listings, { memory, reason }] = await Promise.all([observer.list(), observer.readMemory()]);
  const account = failure("The process table was not read.");
  return {
    listings,
    account,
    memory: memory ? { ok: true, memory } : failure(reason ?? ""),
    unrecorded: null,
  };
}

function whyUnseen({ panes, hasUnreadablePane }: TmuxSession, rows: ProcessRow[]): string | null {
  if (hasUnreadablePane) return "What tmux says of one of its panes could not be understood.";
  const seesPanes = panes.every((pane) => rows.some(({ pid }) => pid === pane.pid));
  return seesPanes ? null : "One of its panes was not in the process table.";
}

/** The most pressing first. */
const TURNS: Turn[] = ["needs-you", "working", "unknown", "idle"];

/** A session is as busy, and as hard to bring back, as the worst of its agents. */
function describeAgents(agents: RunningAgent[], wasTypedInto: boolean): AgentView | null {
  const [first] = agents;
  if (!first) return null;
  const any = (ask: (agent: RunningAgent) => string | null) => agents.map(ask).find(Boolean) ?? null;
  const shown = agents.map(({ screen }) => screen.sight?.shows);
  return {
    presence: first.presence,
    turn: TURNS.find((turn) => agents.some((agent) => agent.turn === turn)) ?? "unknown",
    neverTellsTurn: agents.every(({ agent }) => !agent.integration),
    typedSinceTurn:
      shown.includes("a draft") || (wasTypedInto && shown.some((each) => each !== "an empty prompt")),
    pending: any(({ pending }) => pending),
    unresumable: any(({ presence }) => presence.unresumable),
    neverResumable: any((agent) => agent.whyNeverResumable()),
  };
}
