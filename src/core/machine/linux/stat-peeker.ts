import { closeSync, openSync, readSync } from "node:fs";
import { codeOf } from "../../support/errors.ts";
import type { Front } from "../machine.ts";
import { parseStat } from "./parse.ts";

type Held = { descriptor: number; text: string; front: Front | null };

/**
 * Looks at the same processes every second. Their `stat` files stay open, which makes a look three times
 * cheaper, and ties it to that process even if its pid is reused.
 */
export class StatPeeker {
  readonly #root: string;
  readonly #buffer = Buffer.allocUnsafe(1024);
  #held = new Map<number, Held>();

  constructor(root: string) {
    this.#root = root;
  }

  peek(pids: number[]): Map<number, Front> {
    const fronts = new Map<number, Front>();
    for (const pid of pids) {
      const front = this.#look(pid);
      if (front) fronts.set(pid, front);
    }
    if (this.#held.size > fronts.size) {
      for (const [pid, { descriptor }] of this.#held) {
        if (fronts.has(pid)) continue;
        closeSync(descriptor);
        this.#held.delete(pid);
      }
    }
    return fronts;
  }

  #look(pid: number): Front | null {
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
