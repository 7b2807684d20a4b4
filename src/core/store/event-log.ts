import type { LogEvent } from "../../protocol/verdicts.ts";
import { Announcer } from "../support/announcer.ts";
import type { Clock } from "../support/clock.ts";
import type { Database } from "./sqlite.ts";

const KEPT = 10_000;

/** Every sleep, wake and ending: who, why and how much. */
export class EventLog {
  readonly added = new Announcer<Omit<LogEvent, "at">>();
  /** Those that are added, and those that are not worth keeping. */
  readonly told = new Announcer<LogEvent>();
  readonly #database: Database;
  readonly #clock: Clock;

  constructor(database: Database, clock: Clock) {
    this.#database = database;
    this.#clock = clock;
  }

  tell({ action, machine, name, title, by, reason, bytes }: Omit<LogEvent, "at">): LogEvent {
    const event = { at: this.#clock.now(), action, machine, name, title, by, reason, bytes };
    this.told.announce(event);
    return event;
  }

  add(given: Omit<LogEvent, "at">): void {
    const { at, action, machine, name, title, by, reason, bytes } = this.tell(given);
    this.added.announce({ action, machine, name, title, by, reason, bytes });
    const { lastInsertRowid } = this.#database
      .prepare("INSERT INTO events VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)")
      .run(at, action, machine, name, title, by, reason, bytes);
    this.#database.prepare("DELETE FROM events WHERE id <= ?").run(Number(lastInsertRowid) - KEPT);
  }

  /** The latest events, oldest first. */
  list(limit: number, machine?: string): LogEvent[] {
    return this.#database
      .prepare<[object], LogEvent>(
        `SELECT at, action, machine, name, title, actor AS by, reason, bytes FROM events
         WHERE @machine IS NULL OR machine = @machine ORDER BY id DESC LIMIT @limit`,
      )
      .all({ machine: machine ?? null, limit })
      .reverse();
  }
}
