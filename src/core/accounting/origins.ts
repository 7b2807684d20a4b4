import { indexBy } from "../../protocol/collections.ts";
import type { RunId, Socket } from "../../protocol/names.ts";
import { SOCKETS } from "../../protocol/places.ts";
import type { Markers, ProcessRow } from "../machine/snapshot.ts";
import type { Records, SessionRecord } from "../store/ledger.ts";
import { type Listings, listedSessions, type TmuxSession } from "../tmux/session.ts";
import { identityText, unstampedRun } from "../tmux/session-key.ts";
import { isTmuxServer } from "./shared-services.ts";

/** The session that a process came from. `live` is null once it has ended. */
export type Origin = SessionRecord & { live: TmuxSession | null };

/** Programs that adopt orphans, for when no tmux server is left to show which does. */
const REAPER = /^(systemd|init|launchd|tini|(docker|dumb)-init|catatonit|Relay\(\d+\))$/;

/** tmux counts whole seconds, and Linux's start times drift by a moment against the clock. */
const CLOCK_SLACK_MS = 2000;

const serverAndId = (socket: Socket, serverPid: number | null, id: string | null) =>
  `${socket}/${serverPid}.${id}`;

/** Turns each clue into the session that it points at. A clue that is in any doubt gives null. */
export class Origins {
  readonly live: Origin[];
  readonly #listings: Listings;
  readonly #records: Records;
  readonly #rows: ReadonlyMap<number, ProcessRow>;
  readonly #byRun = new Map<RunId, Origin | null>();
  readonly #byIdentity: Map<string, Origin>;
  readonly #byTmuxId = new Map<string, Origin>();
  readonly #byPanePid = new Map<number, Origin>();
  readonly #byTty = new Map<string | null, Origin>();
  readonly #serversAndAncestors = new Set<ProcessRow>();
  #recordsByTmuxId: Map<string, SessionRecord> | undefined;

  constructor(listings: Listings, records: Records, rows: ReadonlyMap<number, ProcessRow>) {
    this.#listings = listings;
    this.#records = records;
    this.#rows = rows;
    this.live = listedSessions(listings).map((live) => {
      const { run, serverPid, id, createdAt, socket, name } = live;
      const isOurs = live.stamp?.profile === records.profile || records.sessions.get(run)?.isOurs === true;
      return { run, serverPid, id, createdAt, socket, name, isOurs, live };
    });
    for (const listing of Object.values(listings)) {
      let row = rows.get((listing.ok && listing.serverPid) || 0);
      for (; row && !this.#serversAndAncestors.has(row); row = rows.get(row.parentPid))
        this.#serversAndAncestors.add(row);
    }
    this.#byIdentity = indexBy(this.live, identityText);

    // Grouped sessions share panes. Those go to the oldest, which is entered last.
    const idNumber = (origin: Origin) => Number(origin.live?.id.slice(1));
    for (const origin of this.live.toSorted((a, b) => idNumber(b) - idNumber(a))) {
      if (!origin.live) continue;
      const { socket, serverPid, id, panes, deadPanes } = origin.live;
      this.#byRun.set(origin.run, origin);
      for (const each of [id, ...[...panes, ...deadPanes].map((pane) => pane.id)]) {
        this.#byTmuxId.set(serverAndId(socket, serverPid, each), origin);
      }
      for (const pane of panes) {
        // The pane may have exited since it was listed, and its pid gone to a stranger.
        if (rows.get(pane.pid)?.parentPid !== serverPid) continue;
        this.#byPanePid.set(pane.pid, origin);
        this.#byTty.set(pane.tty, origin);
      }
    }
  }

  /** Whether a pane's process can have fallen to this one by losing its own parent. Only an ancestor can get it. */
  mayAdopt(row: ProcessRow): boolean {
    return row.pid === 1 || this.#serversAndAncestors.has(row) || REAPER.test(row.name);
  }

  ofPane(pid: number | null): Origin | null {
    return (pid && this.#byPanePid.get(pid)) || null;
  }

  ofTty(tty: string | null): Origin | null {
    return this.#byTty.get(tty) ?? null;
  }

  ofRun(run: RunId): Origin | null {
    const record = this.#records.sessions.get(run);
    return this.#byRun.get(run) ?? (record ? this.#ofRecord(record) : null);
  }

  /** `TMUX` always names the innermost tmux, so our own marker counts only where that agrees or is absent. */
  ofMarkers(row: ProcessRow): Origin | null {
    const { markers } = row;
    if (!markers || markers.nested) return null;
    const byRun = markers.run ? this.ofRun(markers.run) : null;
    if (!markers.tmux) return byRun;

    const { socketPath, serverPid, sessionId, paneId } = markers.tmux;
    const socket = SOCKETS.find((each) => {
      const listing = this.#listings[each];
      return listing.ok && listing.socketPath === socketPath;
    });
    // A job that tmux itself runs has the session -1.
    if (!socket || sessionId === "$-1") return null;

    // A process older than the server was marked by an earlier one that had the same pid.
    const sameServer = (this.#rows.get(serverPid)?.start ?? Number.POSITIVE_INFINITY) <= row.start;
    const idOf = (id: string | null) =>
      id && sameServer ? this.#byTmuxId.get(serverAndId(socket, serverPid, id)) : null;
    const live = idOf(paneId) ?? idOf(sessionId);
    if (live) return live;
    if (byRun?.socket === socket && (byRun.serverPid ?? serverPid) === serverPid) return byRun;
    return this.#ofEnded(socket, markers.tmux, row);
  }

  #ofEnded(
    socket: Socket,
    { serverPid, sessionId }: NonNullable<Markers["tmux"]>,
    row: ProcessRow,
  ): Origin | null {
    this.#recordsByTmuxId ??= indexBy(this.#records.sessions.values(), (record) =>
      serverAndId(record.socket, record.serverPid, record.id),
    );
    const record = this.#recordsByTmuxId.get(serverAndId(socket, serverPid, sessionId));
    if (record && (record.createdAt ?? 0) <= row.startedAt + CLOCK_SLACK_MS) return this.#ofRecord(record);

    const unseen = { serverPid, id: sessionId, createdAt: null };
    return this.#ofRecord({
      ...unseen,
      run: unstampedRun(unseen),
      socket,
      isOurs: false,
      name: `unknown session ${sessionId} on ${socket}`,
    });
  }

  #ofRecord(record: SessionRecord): Origin | null {
    if (!this.#byRun.has(record.run)) {
      const live = this.#byIdentity.get(identityText(record));
      this.#byRun.set(record.run, live ?? (this.#hasEnded(record) ? { ...record, live: null } : null));
    }
    return this.#byRun.get(record.run) ?? null;
  }

  hidden(): Map<RunId, SessionRecord> {
    const hidden = new Map<RunId, SessionRecord>();
    for (const record of this.#records.sessions.values())
      if (this.#isHidden(record)) hidden.set(record.run, record);
    return hidden;
  }

  #hasEnded(record: SessionRecord): boolean {
    return this.#listings[record.socket].ok && !this.#isHidden(record);
  }

  /** Its server is running, but another one answers on the socket, or none does. */
  #isHidden({ socket, serverPid, createdAt }: SessionRecord): boolean {
    const listing = this.#listings[socket];
    const server = this.#rows.get(serverPid ?? 0);
    if (!listing.ok || !server || server.pid === listing.serverPid || !isTmuxServer(server)) return false;
    return server.startedAt <= (createdAt ?? Number.POSITIVE_INFINITY) + CLOCK_SLACK_MS;
  }
}
