import { setImmediate as nextTurn } from "node:timers/promises";
import type { Points } from "../../protocol/verdicts.ts";
import type { Database } from "./sqlite.ts";

const HOUR = 3600;
const KEPT_SECONDS = 7 * 24 * HOUR;
/** Points older than `age` keep only the highest of each `step`, so that a peak is never thinned away. */
const TIERS = [
  { age: HOUR, step: 300 },
  { age: 24 * HOUR, step: HOUR },
];
/** A point takes under 20 bytes. With room for those added between two thinnings, that is within 20 MB. */
const MAX_POINTS = 700_000;
const KILOBYTE = 1024;

/** The names of the series that are no session's: the machine's used memory, and the figures of its budget. */
export const TOTALS = { used: "", budget: " budget", held: " held", saved: " saved" };

export type Reading = { name: string; title: string | null; bytes: number | null };
type Series = { id: number; name: string; title: string | null };

/** Each session's memory over the last week, by name, so that it runs on through a sleep. */
export class History {
  readonly #database: Database;
  /** By machine and name: what was stored last. */
  readonly #last = new Map<string, Map<string, Reading>>();

  constructor(database: Database) {
    this.#database = database;
  }

  /** Stores what changed noticeably, and closes the series of sessions that are no longer among the readings. */
  record(machine: string, readings: Reading[], now: number): void {
    const last = this.#last.get(machine) ?? this.#openSeries(machine);
    const names = new Set(readings.map(({ name }) => name));
    const ended = [...last.values()]
      .filter(({ name }) => !names.has(name))
      .map((reading) => ({ ...reading, bytes: null }));
    const changed = readings.filter(({ name, bytes }) => {
      const before = last.get(name)?.bytes ?? null;
      return before === null || bytes === null
        ? before !== bytes
        : Math.abs(bytes - before) > Math.max(KILOBYTE ** 2, before / 100);
    });
    if (changed.length + ended.length === 0) return;

    const series = this.#database
      .prepare<[string, string, string | null], number>(
        "INSERT INTO memory_series VALUES (NULL, ?, ?, ?) ON CONFLICT (machine, name) DO UPDATE SET title = excluded.title RETURNING id",
      )
      .pluck();
    const point = this.#database.prepare("INSERT OR REPLACE INTO memory_points VALUES (?, ?, ?)");
    this.#database.transaction(() => {
      for (const { name, title, bytes } of [...changed, ...ended]) {
        point.run(
          series.get(machine, name, title),
          Math.floor(now / 1000),
          bytes === null ? null : Math.round(bytes / KILOBYTE),
        );
      }
    })();
    for (const reading of changed) last.set(reading.name, reading);
    for (const { name } of ended) last.delete(name);
    this.#last.set(machine, last);
  }

  /** Each series starts with the point that held at `since`. */
  read(machine: string, since: number): { name: string; title: string | null; points: Points }[] {
    const points = this.#database
      .prepare<[object], Points[number]>(
        `SELECT at * 1000, kilobytes * ${KILOBYTE} FROM memory_points WHERE series = @id
         AND at >= coalesce((SELECT max(at) FROM memory_points WHERE series = @id AND at <= @since), 0) ORDER BY at`,
      )
      .raw();
    return this.#series(machine)
      .map(({ id, name, title }) => ({ name, title, points: points.all({ id, since: since / 1000 }) }))
      .filter((series) => series.points.some(([, bytes]) => bytes !== null));
  }

  async thin(now: number): Promise<void> {
    const seconds = Math.floor(now / 1000);
    // A series' last point stays, and so does the point after a peak where nothing follows soon: it holds on.
    const thin = this.#database.prepare(
      `DELETE FROM memory_points WHERE series = @id AND at IN (SELECT at FROM (
         SELECT at, kilobytes, lead(at) OVER (ORDER BY at) AS next,
           row_number() OVER (PARTITION BY at / CAST(@step AS INTEGER) ORDER BY kilobytes DESC) AS rank
         FROM memory_points WHERE series = @id)
       WHERE at < @before AND rank > 1 AND next - at < @step)`,
    );
    const expire = this.#database.prepare(
      `DELETE FROM memory_points WHERE series = @id AND at < @before
       AND (kilobytes IS NULL OR at < (SELECT max(at) FROM memory_points WHERE series = @id AND at < @before))`,
    );
    for (const id of this.#database.prepare<[], number>("SELECT id FROM memory_series").pluck().all()) {
      for (const { age, step } of TIERS) thin.run({ id, step, before: seconds - age });
      expire.run({ id, before: seconds - KEPT_SECONDS });
      await nextTurn();
    }
    const count = this.#database.prepare<[], number>("SELECT count(*) FROM memory_points").pluck().get() ?? 0;
    if (count > MAX_POINTS) {
      this.#database.exec(
        `DELETE FROM memory_points WHERE at <= (SELECT at FROM memory_points ORDER BY at LIMIT 1 OFFSET ${count - MAX_POINTS})`,
      );
    }
    this.#database.exec(
      "DELETE FROM memory_series WHERE NOT EXISTS (SELECT 1 FROM memory_points WHERE series = id)",
    );
  }

  #series(machine: string): Series[] {
    return this.#database
      .prepare<[string], Series>("SELECT id, name, title FROM memory_series WHERE machine = ?")
      .all(machine);
  }

  /** Those that an earlier supervisor left open. */
  #openSeries(machine: string): Map<string, Reading> {
    const open = this.read(machine, Number.MAX_SAFE_INTEGER);
    return new Map(
      open.map(({ name, title, points }) => [name, { name, title, bytes: points.at(-1)?.[1] ?? null }]),
    );
  }
}
