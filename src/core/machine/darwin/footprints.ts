import { attempt } from "../../../protocol/reply.ts";
import type { TableDepth } from "../platform.ts";
import { type PsRow, parseTop } from "./parse.ts";

const keyOf = ({ pid, start }: PsRow) => `${pid} ${start}`;

/** A Mac's figures. RSS shows about half of an idle agent, and levels off once the compressor starts. */
export class Footprints {
  #latest = new Map<string, number>();

  /**
   * `top` is too slow for a cheap table, which repeats its last figures. A trend goes without figures
   * if it fails, since the same table has other readers, and RSS would read as a fall.
   */
  async measure(
    depth: TableDepth["memory"],
    top: () => Promise<string>,
    table: Promise<PsRow[]>,
  ): Promise<(row: PsRow) => number | null> {
    if (depth !== "cheap") {
      const [read, rows] = await Promise.all([
        attempt(async () => ({ byPid: parseTop(await top()) })),
        table,
      ]);
      if (!read.ok && depth === "trend") return () => null;
      if (!read.ok) throw new Error(read.reason);
      this.#latest = new Map(
        rows.flatMap((row) => {
          const bytes = read.byPid.get(row.pid);
          return bytes === undefined ? [] : [[keyOf(row), bytes]];
        }),
      );
    }
    const latest = this.#latest;
    return (row) => latest.get(keyOf(row)) ?? row.rssBytes;
  }
}
