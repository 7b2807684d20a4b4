import { formatBytes, plural } from "../../protocol/format.ts";
import { memoryIn, type SessionView, type View } from "../sessions/view.ts";
import {
  type Ceiling,
  hasMemoryBudget,
  type Limit,
  limitOf,
  measuredBytes,
  ourSessions,
  workingLimitOf,
} from "./budget.ts";
import {
  describeHolders,
  type Holder,
  holdersOf,
  type InHand,
  isLasting,
  waitingParents,
  whyHeld,
} from "./holders.ts";
import { isAttended } from "./reaper.ts";
import { fewestFor, inSleepingOrder } from "./recency.ts";
import type { Cost } from "./start-cost.ts";

/** Each start has a peak of CPU too, so a queue of hundreds comes up a few at a time. */
const STARTS_AT_ONCE = 4;

/**
 * How a node asks. A `click` and a `command` are answered while their caller waits, and go before the queue. So is one
 * that wants only `spare` room, for which nothing is put to sleep. A `newcomer` joins the queue unless it can go at once.
 */
export type Way = "click" | "command" | "spare" | "newcomer" | "queued";

export type Ticket = {
  nodeId: string;
  title: string;
  way: Way;
  /** Null if it is awake. */
  cost: Cost | null;
  /** It has a prompt, and so will work. */
  willWork: boolean;
  /** The nodes whose agents have asked for it, and may be waiting for it. */
  parents: string[];
  /** It is awake, and has had turns enough to make way for one that is ahead of it. */
  hasHadItsShare: boolean;
};

export type Demand = InHand & {
  /** In the order in which they are served. */
  tickets: Ticket[];
  ceiling: Ceiling | null;
  /** The nodes that are starting or working for others' agents, each with those. */
  children: ReadonlyMap<string, string[]>;
};

/** `soon`: room is on its way. `wait`: some turn has to end first. `stuck`: not even that will do. */
export type Admission = { action: "admit" | "soon" | "wait" | "stuck"; reason: string; isOver?: true };

export type Ruling = {
  verdicts: Map<string, Admission>;
  /** One that `makesWay` has a prompt in the queue itself. */
  sleeps: { session: SessionView; reason: string; makesWay: boolean }[];
};

const sum = (holders: Holder[]) => holders.reduce((bytes, holder) => bytes + holder.bytes, 0);

/** The machine as it will be once the verdicts so far are carried out. */
class Tally {
  readonly sleeps: Ruling["sleeps"] = [];
  readonly #view: View;
  readonly #now: number;
  readonly #limit: Limit | null;
  readonly #workingLimit: number;
  readonly #children: Set<string>;
  readonly #holders: Holder[];
  /** Those that could be put to sleep for somebody, in the order in which they would be. */
  readonly #sleepable: Holder[];
  /** Those in the queue that are awake and may be passed over. One leaves this set when its own turn has come. */
  readonly #yielding = new Set<Holder>();
  /** What is kept for those that have not been let in, so that nobody behind them takes it. */
  #promisedBytes = 0;
  #promisedTurns = 0;
  #prepared = 0;
  #isBlocked = false;

  constructor(view: View, demand: Demand, now: number) {
    const settings = view.settings.values;
    const usedBytes = measuredBytes(ourSessions(view));
    const parents = waitingParents(
      view,
      demand.tickets.flatMap((ticket) => ticket.parents),
      demand.children,
    );
    const sated = new Set(demand.tickets.flatMap((ticket) => (ticket.hasHadItsShare ? ticket.nodeId : [])));
    this.#view = view;
    this.#now = now;
    const held = { memory: memoryIn(view), usedBytes, ceiling: demand.ceiling };
    this.#limit = hasMemoryBudget(view.machine, settings) ? limitOf(held, settings) : null;
    this.#workingLimit = workingLimitOf(view.machine, settings) ?? Number.POSITIVE_INFINITY;
    this.#children = new Set(demand.children.keys());
    this.#holders = holdersOf(view, demand, parents, now);
    const order = inSleepingOrder(view.sessions, now);
    const holding = (hold: Holder["hold"]) =>
      order.flatMap(
        (session) => this.#holders.find((each) => each.session === session && each.hold === hold) ?? [],
      );
    for (const holder of holding("prompted")) {
      const { nodeId, isWorking, session } = holder;
      if (sated.has(nodeId ?? "") && !isWorking && session && !isAttended(session, now))
        this.#yielding.add(holder);
    }
    this.#sleepable = [...holding("idle"), ...this.#yielding, ...holding("recent")];
  }

  judge(ticket: Ticket): Admission {
    const own = this.#holders.find(({ nodeId }) => nodeId === ticket.nodeId);
    if (own?.hold === "leaving") return { action: "wait", reason: "It makes way for those ahead of it." };
    if (own) this.#yielding.delete(own);
    const verdict = this.#judgeTurn(ticket) ?? this.#judgeRoom(ticket);
    if (verdict.action !== "admit") return verdict;
    if (ticket.parents.length > 0) this.#children.add(ticket.nodeId);
    const { nodeId, cost, willWork: isWorking } = ticket;
    if (own && !cost) own.isWorking ||= isWorking;
    else {
      const comer = {
        nodeId,
        session: null,
        bytes: cost?.bytes ?? 0,
        isAgent: true,
        isWorking,
        isComingUp: true,
        isParent: false,
      };
      this.#holders.push({ ...comer, hold: "starting" });
    }
    return verdict;
  }

  /** Null if it may work. A child may, beside parents alone, since those would wait for it for ever. */
  #judgeTurn({ willWork, parents }: Ticket): Admission | null {
    const working = this.#holders.filter(({ isWorking }) => isWorking);
    if (!willWork || working.length + this.#promisedTurns < this.#workingLimit) return null;
    const areAllParents = working.every(({ isParent, nodeId }) => isParent || parents.includes(nodeId ?? ""));
    if (parents.length > 0 && working.length > 0 && areAllParents && this.#promisedTurns === 0) return null;
    return {
      action: "wait",
      reason: `At most ${plural(this.#workingLimit, "agent")} may work at once, by budget.working.`,
    };
  }

  #judgeRoom(ticket: Ticket): Admission {
    const { cost, way } = ticket;
    if (!cost) return { action: "admit", reason: "It is awake, and may work." };
    const limit = this.#limit;
    if (!limit) return this.#inGoodTime(ticket, { action: "admit", reason: "Nothing limits memory." });
    const freeBytes = limit.bytes - sum(this.#holders) - this.#promisedBytes;
    if (cost.bytes <= freeBytes && !this.#isBlocked)
      return this.#inGoodTime(ticket, { action: "admit", reason: "There is room for it." });

    const victims = this.#victimsFor(ticket);
    const staying = this.#holders.filter((each) => each.hold !== "leaving" && !victims.includes(each));
    const lasting = staying.filter(({ hold }) => isLasting(hold));
    const isStuck = cost.bytes > limit.bytes - sum(lasting) && lasting.some(({ isAgent }) => isAgent);
    const exception =
      cost.bytes > limit.bytes - sum(staying) && this.#whyAllTheSame(ticket, staying, isStuck);
    const noRoom = (action: Admission["action"]) => ({
      action,
      reason: describeShortage(cost, limit, isStuck ? lasting : this.#holders),
    });
    // It stands in nobody's way, since a smaller one may still fit.
    if (isStuck && !exception) return noRoom("stuck");
    if ((this.#isBlocked || this.#prepared >= STARTS_AT_ONCE) && !(exception && ticket.parents.length > 0)) {
      this.#isBlocked = true;
      return noRoom("wait");
    }

    const leaving = this.#holders.filter(({ hold }) => hold === "leaving");
    const missingBytes = cost.bytes - freeBytes - sum(leaving);
    const chosen = fewestFor(missingBytes, victims, ({ bytes }) => bytes);
    const isCovered = sum(chosen) >= missingBytes;
    if (isCovered || exception || way === "queued") this.#putToSleep(chosen, ticket);
    if (exception && chosen.length + leaving.length === 0)
      return { action: "admit", reason: `${noRoom("admit").reason} ${exception}`, isOver: true };
    if (isCovered || exception) {
      this.#promise(ticket);
      return { action: "soon", reason: "Room is being made for it." };
    }
    this.#isBlocked ||= way === "queued";
    const settling = staying.filter(
      (each) =>
        (each.hold === "starting" && !each.isWorking) || (way === "command" && this.#isOnlyRecent(each)),
    );
    const isSettling =
      sum(chosen) + sum(settling) >= missingBytes ||
      (settling.length > 0 && staying.every((each) => !each.isAgent || settling.includes(each)));
    return noRoom(isSettling ? "soon" : "wait");
  }

  /** Why it starts although it does not fit, where it would otherwise wait for ever. */
  #whyAllTheSame({ way, parents, cost }: Ticket, staying: Holder[], isStuck: boolean): string | null {
    const agents = staying.filter(({ isAgent }) => isAgent);
    const moving = agents.filter(({ hold }) => !isLasting(hold));
    if (way === "spare" || (way === "click" && this.#limit?.isOfMachine)) return null;
    if (agents.length === 0 && this.#prepared === 0 && !this.#isBlocked) return "It runs alone.";
    if (!isStuck) return null;
    const isAwaited = agents.some(
      ({ nodeId, session, isWorking }) => parents.includes(nodeId ?? "") && (isWorking || session?.job),
    );
    const hasBusyChild = agents.some(
      ({ nodeId, hold, isWorking, isParent }) =>
        this.#children.has(nodeId ?? "") && (hold === "starting" || (isWorking && !isParent)),
    );
    if (isAwaited && !hasBusyChild) return "It starts all the same, since its parent may be waiting for it.";
    const mayFit = cost?.isGuess && sum(staying) < (this.#limit?.bytes ?? 0);
    return mayFit && moving.length + this.#prepared === 0
      ? "It is tried, since its size is not known yet."
      : null;
  }

  /** Only one who has clicked may take a session that was used a moment ago. */
  #victimsFor({ way }: Ticket): Holder[] {
    const mayTake = (holder: Holder) =>
      holder.hold === "idle" ||
      (holder.hold === "prompted" && this.#yielding.has(holder)) ||
      (way === "click" && this.#isOnlyRecent(holder));
    return way === "spare" ? [] : this.#sleepable.filter(mayTake);
  }

  #isOnlyRecent({ hold, session }: Holder): boolean {
    return (
      hold === "recent" &&
      session !== null &&
      !whyHeld({ ...session, work: null }, this.#view, false, this.#now)
    );
  }

  #putToSleep(holders: Holder[], { title }: Ticket): void {
    for (const holder of holders) {
      const makesWay = holder.hold === "prompted";
      holder.hold = "leaving";
      if (holder.session)
        this.sleeps.push({
          session: holder.session,
          makesWay,
          reason: `Its memory was needed for “${title}”.`,
        });
    }
  }

  /** Where no figure tells of the room, the machine is given time to answer each few starts. */
  #inGoodTime(ticket: Ticket, admission: Admission): Admission {
    const isPaced = ticket.way === "queued" || (ticket.way === "newcomer" && !this.#limit);
    const { length: comingUp } = this.#holders.filter(({ isComingUp }) => isComingUp);
    if (!isPaced || comingUp < STARTS_AT_ONCE) return admission;
    const action = this.#prepared < STARTS_AT_ONCE ? "soon" : "wait";
    this.#promise(ticket);
    return { action, reason: `${plural(comingUp, "other agent")} are starting.` };
  }

  #promise({ cost, willWork }: Ticket): void {
    this.#promisedBytes += cost?.bytes ?? 0;
    this.#promisedTurns += Number(willWork);
    this.#prepared++;
  }
}

function describeShortage({ bytes }: Cost, limit: Limit, holders: Holder[]): string {
  const room = limit.isOfMachine
    ? `the machine's memory leaves ${formatBytes(limit.bytes)} for sessions`
    : `the budget is ${formatBytes(limit.bytes)}`;
  const held =
    holders.length > 0 ? ` ${formatBytes(sum(holders))} is held by ${describeHolders(holders)}.` : "";
  const hint = holders.some(({ hold, isAgent, isWorking }) => hold === "watched" && isAgent && !isWorking)
    ? " One that is watched can sleep once it is out of view."
    : "";
  return `It needs about ${formatBytes(bytes)}, and ${room}.${held}${hint}`;
}

/** Who may start or work now, and who is put to sleep for them. Every ticket gets a verdict with its reason. */
export function judgeQueue(view: View, demand: Demand, now: number): Ruling {
  const tally = new Tally(view, demand, now);
  const verdicts = new Map(demand.tickets.map((ticket) => [ticket.nodeId, tally.judge(ticket)]));
  return { verdicts, sleeps: tally.sleeps };
}
