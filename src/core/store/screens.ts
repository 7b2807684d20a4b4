import { promisify } from "node:util";
import { gunzip, gzip } from "node:zlib";
import type { Database } from "./sqlite.ts";

/**
 * The last screens of each node's panes, with their scrollback and colours. They go when their node does.
 * The one in front is stored first. Its slot follows it, and then each further text and slot, all parted by NUL.
 */
export class Screens {
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  /** By slot. `addNode` is for a node that is not stored yet, so that nobody hears of it and finds no screen. */
  async save(nodeId: string, screens: Map<string, string>, addNode?: () => void): Promise<void> {
    const text = [...screens].flatMap(([slot, screen]) => [screen, slot]).join("\0");
    // The default level takes several times as long, while other terminals wait for a core.
    const packed = await promisify(gzip)(text, { level: 2 });
    addNode?.();
    this.#database
      .prepare("INSERT OR REPLACE INTO screens SELECT id, ? FROM nodes WHERE id = ?")
      .run(packed, nodeId);
  }

  /** That of the pane in front. */
  async read(nodeId: string): Promise<string | null> {
    return (await this.readAll(nodeId)).values().next().value ?? null;
  }

  async readAll(nodeId: string): Promise<Map<string, string>> {
    const packed = this.#database
      .prepare<[string], Buffer>("SELECT text FROM screens WHERE node_id = ?")
      .pluck()
      .get(nodeId);
    const parts = packed ? (await promisify(gunzip)(packed)).toString().split("\0") : [];
    return new Map(parts.flatMap((text, index) => (index % 2 === 0 ? [[parts[index + 1] ?? "", text]] : [])));
  }
}
