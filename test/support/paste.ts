import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { type Sandbox, until } from "./sandbox.ts";

/** About 500,000 characters, in which no part could stand for another. */
export const LONG_TEXT = Array.from({ length: 50_000 }, (_, index) => `${index}é😀`.padEnd(10)).join("");
export const bracketed = (text: string) => `\x1b[200~${text}\x1b[201~`;

/** A program that asks to be told of pastes, and writes all that it is sent to a file in the home folder. */
export function recorder(box: Sandbox, name = "typed") {
  const path = join(box.home, name);
  const read = () => readFileSync(path, "utf8");
  return {
    command: ["sh", "-c", `printf '\\033[?2004h'; stty raw -echo; echo recording; exec cat > ${path}`],
    started: () => until(() => existsSync(path)),
    read,
    async expectWhole(text: string) {
      await expect.poll(() => read().length).toBe(text.length);
      expect(read() === text).toBe(true);
    },
  };
}
