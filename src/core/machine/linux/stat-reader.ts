import { closeSync, openSync, readSync } from "node:fs";
import { codeOf } from "../../../protocol/reply.ts";
import type { ProcessState } from "../machine.ts";
import { parseStat } from "./parse.ts";

type Held = { descriptor: number; text: string; front: ProcessState | null };

/**
 * Looks at the same processes every second. Their `stat` files stay open, which makes a look three times
 * cheaper, and ties it to that process even if its pid is reused.
 */
export class StatReader {
  readonly #root: string;
  readonly #buffer = Buffer.allocUnsafe(1024);
  #held = new Map<number, Held>();

  constructor(root: string) {
    this.#root = root;
  }

  read(pids: number[]): Map<number, ProcessState> {
    const processStates = new Map<number, ProcessState>();
    for (const pid of pids) {
      const front = this.#look(pid);
      if (front) processStates.set(pid, front);
    }
    if (this.#held.size > processStates.size) {
      for (const [pid, { descriptor }] of this.#held) {
        if (processStates.has(pid)) continue;
        closeSync(descriptor);
        this.#held.delete(pid);
      }
    }
    return processStates;
  }

  #look(pid: number): ProcessState | null {
    try {
      const held = this.#held.get(pid) ?? {
        descriptor: openSync(`${this.#root}/${pid}/stat`, "r"),
        text: "",
        front: null,
      };
      if (!held.text) this.#held.set(pid, held);
      const text = this.#buffer.toString(
        "utf8",
        0,
        readSync(held.descriptor, this.#buffer, 0, this.#buffer.length, 0),
      );
      if (text !== held.text) Object.assign(held, { text, front: parseStat(text) });
      return held.front;
    } catch (error) {
      if (["ENOENT", "ESRCH"].includes(codeOf(error))) return null;
      throw error;
    }
  }
}
