import type { SessionRef } from "../../protocol/names.ts";
import { usualSocketOn } from "../../protocol/places.ts";
import type { LogEvent } from "../../protocol/verdicts.ts";
import { Announcer } from "../support/announcer.ts";
import type { Clock } from "../support/clock.ts";
import { placeOfSeries, seriesNameOf } from "./history.ts";
import type { Layout } from "./layout.ts";
import type { SessionRecord } from "./ledger.ts";
import type { Database } from "./sqlite.ts";

const KEPT = 10_000;

/** One that is about a node's run is entered under that node's name. */
type Entry = Omit<LogEvent, "at"> & Partial<Pick<SessionRef, "run">>;

type Place = Pick<LogEvent, "machine" | "socket" | "name">;

/** As its series is called in the history, so that one name on both sockets stays two. */
const storedNameOf = ({ machine, name, socket = usualSocketOn(machine) }: Place): string =>
  seriesNameOf({ socket, name }, usualSocketOn(machine));

const placeOf = ({ machine, socket, name }: Place): Place =>
  socket && socket !== usualSocketOn(machine) ? { machine, socket, name } : { machine, name };

/** Every sleep, wake and ending: who, why and how much. */
export class EventLog {
  readonly added = new Announcer<Omit<LogEvent, "at">>();
  /** Those that are added, and those that are not worth keeping. */
  readonly told = new Announcer<LogEvent>();
  readonly #database: Database;
  readonly #layout: Layout;
  readonly #clock: Clock;

  constructor(database: Database, layout: Layout, clock: Clock) {
    this.#layout = layout;
    this.#database = database;
    this.#clock = clock;
  }

  tell({ action, machine, socket, name, run, by, reason, bytes, ...given }: Entry): LogEvent {
    const node = socket && run && this.#layout.nodeOf({ machine, socket, run });
    const title = node ? this.#layout.nameOf(node) : given.title;
    const event = {
      at: this.#clock.now(),
      action,
      ...placeOf({ machine, socket, name }),
      title,
      by,
      reason,
      bytes,
    };
    this.told.announce(event);
    return event;
  }

  add(given: Entry): void {
    const { at, ...event } = this.tell(given);
    const { action, machine, title, by, reason, bytes } = event;
    this.added.announce(event);
    const { lastInsertRowid } = this.#database
      .prepare("INSERT INTO events VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)")
      .run(at, action, machine, storedNameOf(event), title, by, reason, bytes);
    this.#database.prepare("DELETE FROM events WHERE id <= ?").run(Number(lastInsertRowid) - KEPT);
  }

  hasSince(at: number, session: SessionRef, action: LogEvent["action"]): boolean {
    const sql = "SELECT 1 FROM events WHERE at >= ? AND machine = ? AND name = ? AND action = ?";
    return this.#database.prepare(sql).get(at, session.machine, storedNameOf(session), action) !== undefined;
  }

  /** What one of our sessions is called, or was when it was last heard of, since its strays may outlive its node. */
  titleOf(machine: string, { socket, name, run, isOurs }: SessionRecord): string | null {
    if (!isOurs) return null;
    const node =
      this.#layout.nodeOf({ machine, socket, run }) ??
      this.#layout.nodesOn(machine).find(({ session }) => session.socket === socket && session.name === name);
    if (node) return this.#layout.nameOf(node);
    const sql = "SELECT title FROM events WHERE machine = ? AND name = ? AND title NOT NULL ORDER BY id DESC";
    const stored = storedNameOf({ machine, socket, name });
    return this.#database.prepare<[string, string], string>(sql).pluck().get(machine, stored) ?? null;
  }

  /** The latest events, oldest first. */
  list(limit: number, machine?: string): LogEvent[] {
    return this.#database
      .prepare<[object], LogEvent>(
        `SELECT at, action, machine, name, title, actor AS by, reason, bytes FROM events
         WHERE @machine IS NULL OR machine = @machine ORDER BY id DESC LIMIT @limit`,
      )
      .all({ machine: machine ?? null, limit })
      .map(({ at, action, machine, name, ...rest }) => ({
        at,
        action,
        ...placeOf({ machine, ...placeOfSeries(name, usualSocketOn(machine)) }),
        ...rest,
      }))
      .reverse();
  }
}
