import { setImmediate as nextTurn } from "node:timers/promises";
import type { SessionRef, Socket } from "../../protocol/names.ts";
import { SOCKETS } from "../../protocol/places.ts";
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
/** A longer time without a sample is a gap. Some point is stored more often than this, so that the next supervisor can tell one too. */
const LONGEST_PAUSE_MS = 60_000;

/** The names of the series that are no session's: the machine's used memory, and the figures of its budget. */
export const TOTALS = { used: "", budget: " budget", held: " held", saved: " saved" };

/** A session on its machine's usual socket goes by its name alone. No tmux name holds a colon. */
export const seriesNameOf = ({ socket, name }: Place, usual: Socket): string =>
  socket === usual ? name : `${socket}:${name}`;

export function placeOfSeries(series: string, usual: Socket): Place {
  const socket = SOCKETS.find((each) => series.startsWith(`${each}:`));
  return socket ? { socket, name: series.slice(socket.length + 1) } : { socket: usual, name: series };
}

type Place = Pick<SessionRef, "socket" | "name">;
export type Reading = { name: string; title: string | null; bytes: number | null };
type Recorded = { name: string; title: string | null; points: Points };
type Series = { id: number; name: string; title: string | null };

/** Each session's memory over the last week, by name, so that it runs on through a sleep. */
export class History {
  readonly #database: Database;
  /** By machine and name: what was stored last. */
  readonly #last = new Map<string, Map<string, Reading>>();
  readonly #times = new Map<string, { sampled: number; stored: number }>();

  constructor(database: Database) {
    this.#database = database;
  }

  /** Stores what changed noticeably, and closes the series of sessions that are no longer among the readings. */
  record(machine: string, readings: Reading[], now: number): void {
    const gap = this.#gapBefore(machine, now);
    if (gap !== null) this.#record(machine, [], gap);
    this.#record(machine, readings, now);
  }

  /** For a lull, in which the machine's memory alone is read, and shows that the other series have not moved. */
  recordUsed(machine: string, bytes: number, now: number): void {
    const isUnbroken = this.#gapBefore(machine, now) === null;
    const others = isUnbroken ? [...(this.#last.get(machine)?.values() ?? [])] : [];
    this.record(
      machine,
      [{ name: TOTALS.used, title: null, bytes }, ...others.filter(({ name }) => name !== TOTALS.used)],
      now,
    );
  }

  #record(machine: string, readings: Reading[], now: number): void {
    const last = this.#last.get(machine) ?? this.#openSeries(machine);
    const { stored } = this.#timesOf(machine);
    const pulse = now - stored >= LONGEST_PAUSE_MS / 2 && readings.find(({ bytes }) => bytes !== null);
    const names = new Set(readings.map(({ name }) => name));
    const ended = [...last.values()]
      .filter(({ name }) => !names.has(name))
      .map((reading) => ({ ...reading, bytes: null }));
    const changed = readings.filter((reading) => {
      const { name, title, bytes } = reading;
      const before = last.get(name)?.bytes ?? null;
      if (reading === pulse || (last.has(name) && last.get(name)?.title !== title)) return true;
      return before === null || bytes === null
        ? before !== bytes
        : Math.abs(bytes - before) > Math.max(KILOBYTE ** 2, before / 100);
    });
    const isQuiet = changed.length + ended.length === 0;
    this.#times.set(machine, { sampled: now, stored: isQuiet ? stored : now });
    if (isQuiet) return;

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

  /** As `read`, but if sampling has stopped, no series goes on past the last sample. */
  readUntil(machine: string, since: number, now: number): Recorded[] {
    const gap = this.#gapBefore(machine, now);
    return this.read(machine, since).map((series) =>
      gap === null || series.points.at(-1)?.[1] === null
        ? series
        : { ...series, points: [...series.points, [gap, null]] },
    );
  }

  /** Each series starts with the point that held at `since`. */
  read(machine: string, since: number): Recorded[] {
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
    // So do both ends of a gap, or a line would be drawn across it.
    const thin = this.#database.prepare(
      `DELETE FROM memory_points WHERE series = @id AND at IN (SELECT at FROM (
         SELECT at, kilobytes, lead(at) OVER (ORDER BY at) AS next, lag(kilobytes, 1, 0) OVER (ORDER BY at) AS previous,
           row_number() OVER (PARTITION BY at / CAST(@step AS INTEGER) ORDER BY kilobytes DESC) AS rank
         FROM memory_points WHERE series = @id)
       WHERE at < @before AND rank > 1 AND next - at < @step AND kilobytes NOT NULL AND previous NOT NULL)`,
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

  /** When the gap began that reaches up to now, if there is one. */
  #gapBefore(machine: string, now: number): number | null {
    const { sampled } = this.#timesOf(machine);
    return now - sampled > LONGEST_PAUSE_MS ? sampled + 1000 : null;
  }

  #timesOf(machine: string): { sampled: number; stored: number } {
    const known = this.#times.get(machine);
    if (known) return known;
    const sql = `SELECT max((SELECT max(at) FROM memory_points WHERE series = id)) * 1000 FROM memory_series WHERE machine = ?`;
    const stored = this.#database.prepare<[string], number | null>(sql).pluck().get(machine) ?? 0;
    return { sampled: stored, stored };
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
