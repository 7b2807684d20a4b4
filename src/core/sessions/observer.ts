import { basename } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { indexBy } from "../../protocol/collections.ts";
import type { Memory, MemoryReading } from "../../protocol/memory.ts";
import type { RunId, SessionRef } from "../../protocol/names.ts";
import { attempt, type Reply, reasonOf } from "../../protocol/reply.ts";
import { type Account, account } from "../accounting/membership.ts";
import { memberRows } from "../accounting/targets.ts";
import { memoryOf } from "../accounting/totals.ts";
import type { Agent } from "../agents/agent.ts";
import type { Machine } from "../machine/machine.ts";
import type { TableDepth } from "../machine/platform.ts";
import { isKernelWarning, type ProcessRow, type Snapshot } from "../machine/snapshot.ts";
import { MissedExits } from "../machine/tmux/missed-exits.ts";
import type { Ledger } from "../store/ledger.ts";
import { Announcer } from "../support/announcer.ts";
import type { Clock } from "../support/clock.ts";
import { SharedRead } from "../support/queues.ts";
import {
  findSession,
  type Listing,
  type Listings,
  listedSessions,
  type TmuxSession,
  unlisted,
} from "../tmux/session.ts";
import { withServices } from "./services.ts";

export type Observation = Omit<Snapshot, "table" | "selfPid"> & {
  account: Reply<Account>;
  /** Why what was seen could not be written to the ledger. */
  unrecorded: string | null;
  /** Counts the reads of this machine in the order that they began. */
  order: number;
};

/**
 * `clients`: who is connected to what has left a terminal. Whatever decides on an ending needs that.
 * `outside`: also the agents that run in no session. No timer asks for that. `pids`: also those, wherever they are.
 */
type Depth = Omit<TableDepth, "agents"> & { clients: boolean; outside?: boolean; pids?: number[] };

export const CHEAP: Depth = { memory: "cheap", ports: false, clients: false };
export const WITH_CLIENTS: Depth = { ...CHEAP, clients: true };
export const TREND: Depth = { ...WITH_CLIENTS, memory: "trend" };
export const EXACT: Depth = { ...WITH_CLIENTS, memory: "exact" };
export const FULL: Depth = { ...EXACT, ports: true };
export const WITH_OUTSIDE: Depth = { ...EXACT, outside: true };
export const WHOLE: Depth = { ...FULL, outside: true };

/** The one source of a machine's listings and tables. Everything that it reads began after it was asked for. */
export class Observer {
  readonly listed = new Announcer();
  readonly observed = new Announcer<Observation>();
  readonly memoryRead = new Announcer();
  /** The latest of each, for what is shown. Whatever acts asks afresh. */
  listings: Listings | null = null;
  reading: MemoryReading | null = null;
  /** Since when every reading has been at the kernel's warning level. */
  warningSince: number | null = null;

  /** When the latest table was begun, by `performance.now`. */
  observedAt = 0;

  readonly #machine: Machine;
  readonly #ledger: Ledger;
  readonly #clock: Clock;
  readonly #agents: () => Agent[];
  readonly #missedExits: MissedExits;
  readonly #byRun = new WeakMap<Listing, Map<RunId, TmuxSession>>();
  #begun = 0;
  #shown = 0;
  #lastAnswered: Listings | null = null;
  #groups: Account["groups"] | null = null;

  readonly #listing = new SharedRead<void, Listings>(async () => {
    for (;;) {
      const order = ++this.#begun;
      const listings = await this.#machine.listSockets();
      if (await this.#missedExits.collect(listings)) continue;
      this.#show(listings, order);
      return listings;
    }
  });

  readonly #observation = new SharedRead<Depth, Observation>((wants) =>
    this.#observe({
      memory:
        [EXACT, TREND].find((depth) => wants.some(({ memory }) => memory === depth.memory))?.memory ??
        "cheap",
      ports: wants.some(({ ports }) => ports),
      clients: wants.some(({ clients }) => clients),
      pids: wants.flatMap(({ pids }) => pids ?? []),
      outside: wants.some(({ outside }) => outside),
    }).then((observation) => {
      this.#groups = observation.account.ok ? observation.account.groups : null;
      this.observed.announce(observation);
      return observation;
    }),
  );

  constructor(machine: Machine, ledger: Ledger, clock: Clock, agents: () => Agent[]) {
    this.#agents = agents;
    this.#machine = machine;
    this.#ledger = ledger;
    this.#clock = clock;
    this.#missedExits = new MissedExits(machine);
    machine.link.changed.listen(() => {
      const { reason } = machine.link;
      if (reason) this.#show(unlisted(reason), ++this.#begun);
    });
  }

  get readsBegun(): number {
    return this.#begun;
  }

  /** A session as it was last listed. */
  sessionOf({ socket, run }: SessionRef): TmuxSession | null {
    const listing = this.listings?.[socket];
    if (!listing?.ok) return null;
    if (!this.#byRun.has(listing))
      this.#byRun.set(
        listing,
        indexBy(listing.sessions, (session) => session.run),
      );
    return this.#byRun.get(listing)?.get(run) ?? null;
  }

  get sessions(): TmuxSession[] {
    return this.listings ? listedSessions(this.listings) : [];
  }

  /** While it does not answer at all, the sessions that it had when it last did. Null if it answers, or never has. */
  get outOfReach(): TmuxSession[] | null {
    return this.#lastAnswered && this.#lastAnswered !== this.listings
      ? listedSessions(this.#lastAnswered)
      : null;
  }

  get hasTable(): boolean {
    return this.#groups !== null;
  }

  /** What a session held in the latest table. */
  memoryOf(run: RunId): number | null {
    const rows = this.membersOf(run);
    const isWhole = !this.#groups?.get(run)?.origin.live?.hasUnreadablePane;
    return rows.length > 0 && isWhole ? memoryOf(rows) : null;
  }

  membersOf(run: RunId): ProcessRow[] {
    const group = this.#groups?.get(run);
    return group ? memberRows([group]) : [];
  }

  /** False only if both sockets have answered without it. */
  mayHold(run: RunId): boolean {
    return (
      !this.listings ||
      Object.values(this.listings).some(
        (listing) => !listing.ok || listing.sessions.some((session) => session.run === run),
      )
    );
  }

  list(): Promise<Listings> {
    return this.#listing.get();
  }

  async find(session: SessionRef): Promise<TmuxSession | null> {
    return findSession(await this.list(), session);
  }

  observe(depth: Depth): Promise<Observation> {
    return this.#observation.get(depth);
  }

  async readMemory(): Promise<MemoryReading> {
    return this.#showMemory(await attempt(async () => ({ memory: await this.#machine.memory() })));
  }

  async #observe({ clients, outside, pids = [], ...depth }: Depth): Promise<Observation> {
    const { id } = this.#machine;
    const order = ++this.#begun;
    this.observedAt = performance.now();
    const records = this.#ledger.records(id);
    const servers = new Set([...records.sessions.values()].flatMap(({ serverPid }) => serverPid ?? []));
    const knownPids = [...records.members.keys(), ...servers, ...pids];
    const agents = outside
      ? this.#agents().flatMap(({ commands }) => commands.map((path) => basename(path)))
      : undefined;
    const { table, selfPid, ...snapshot } = await this.#machine.snapshot({ ...depth, agents, knownPids });
    this.#show(snapshot.listings, order);
    this.#showMemory(snapshot.memory);
    if (await this.#missedExits.collect(snapshot.listings)) await this.list();
    if (!table.ok) return { ...snapshot, account: table, unrecorded: null, order };

    // Each step gets a turn of its own, so that key presses pass between them.
    await nextTurn();
    const placed = await withServices(
      this.#machine,
      account(table.rows, snapshot.listings, records, selfPid),
      clients,
    );
    await nextTurn();
    let unrecorded: string | null = null;
    try {
      this.#ledger.noteSeen(id, placed.groups.values());
    } catch (error) {
      unrecorded = reasonOf(error);
    }
    await nextTurn();
    return { ...snapshot, account: { ok: true, ...placed }, unrecorded, order };
  }

  /** A slow read must not replace one that began after it. */
  #show(listings: Listings, order: number): void {
    if (order < this.#shown) return;
    // A blip shows nothing, and the link says so itself if it becomes more.
    const hasAnswered = Object.values(listings).some(({ ok }) => ok);
    if (this.#machine.link.state === "blip" && !hasAnswered) return;
    if (hasAnswered) this.#lastAnswered = listings;
    this.#shown = order;
    this.listings = listings;
    this.listed.announce();
  }

  #showMemory(read: Reply<{ memory: Memory }>): MemoryReading {
    this.reading = {
      label: this.#machine.label,
      memory: read.ok ? read.memory : null,
      reason: read.ok ? null : read.reason,
      readAt: this.#clock.now(),
    };
    this.warningSince = isKernelWarning(this.reading.memory)
      ? (this.warningSince ?? this.reading.readAt)
      : null;
    this.memoryRead.announce();
    return this.reading;
  }
}
