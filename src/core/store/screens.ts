import { promisify } from "node:util";
import { gunzip, gzip } from "node:zlib";
import type { Database } from "./sqlite.ts";

/** The last screen of each node, with its scrollback and colours. One goes when its node does. */
export class Screens {
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  /** `addNode` is for a node that is not stored yet, so that nobody hears of it and finds no screen. */
  async save(nodeId: string, text: string, addNode?: () => void): Promise<void> {
    // The default level takes several times as long, while other terminals wait for a core.
    const packed = await promisify(gzip)(text, { level: 2 });
    addNode?.();
    this.#database
      .prepare("INSERT OR REPLACE INTO screens SELECT id, ? FROM nodes WHERE id = ?")
      .run(packed, nodeId);
  }

  async read(nodeId: string): Promise<string | null> {
    const packed = this.#database
      .prepare<[string], Buffer>("SELECT text FROM screens WHERE node_id = ?")
      .pluck()
      .get(nodeId);
    return packed ? (await promisify(gunzip)(packed)).toString() : null;
  }
}
