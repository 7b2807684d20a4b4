import fc from "fast-check";
import { expect } from "vitest";
import { occurrences } from "../../../src/protocol/find.ts";
import { classifyInput } from "../../../src/protocol/input.ts";
import { pasteOf } from "../../../src/protocol/message-text.ts";
import { quotePath } from "../../../src/renderer/parts/terminal/quote-path.ts";
import { test } from "../../support/fixture.ts";
import { anyText, damaged, runs } from "./fuzz.ts";

const AUTOMATIC = ["\x1b[<0;5;7M", "\x1b[I", "\x1b[?1;2c", "\x1b[12;40R", "\x1b]11;rgb:0/0/0\x07"];

test("a key counts as typed among any automatic replies, which alone do not", () => {
  const replies = fc.array(fc.constantFrom(...AUTOMATIC), { minLength: 1 }).map((all) => all.join(""));
  const key = fc.oneof(
    anyText.filter(Boolean),
    fc.constantFrom("\x1b", "\x1b[A", "\x1b\r", "\x1bP", "\x1b]"),
  );
  fc.assert(
    fc.property(replies, key, replies, (before, typed, after) => {
      expect(classifyInput(before + after).typed).toBe(false);
      expect(classifyInput(before + typed + after).typed).toBe(true);
    }),
    runs(1000),
  );
});

test("a text to send keeps its words, and holds no key that could end the paste", () => {
  fc.assert(
    fc.property(damaged("one\r\n\x1b[201~two\x03\x9b\r\n"), (text) => {
      const paste = pasteOf(text);
      expect(paste).not.toMatch(/[^\P{Cc}\n\t]|\n$/u);
      expect(paste.match(/\w/g)).toEqual(text.match(/\w/g));
    }),
    runs(500),
  );
});

test("a text to find is never taken for a pattern", () => {
  fc.assert(
    fc.property(anyText, anyText, (text, history) => {
      const wanted = `Z${text}`;
      const whole = history + wanted + history;
      expect(occurrences(whole, wanted).count).toBe(whole.split(wanted).length - 1);
    }),
    runs(500),
  );
});

test("a dropped path is one word for the shell, with no control character in it", async ({ box }) => {
  const paths = fc.sample(anyText, runs(1000)).map((name) => `/${name}`);
  const line = paths.map(quotePath).join(" ");
  expect(line).not.toMatch(/\p{Cc}/u);
  const { stdout } = await box.run("bash", ["-s"], { input: `printf '%s\\0' ${line}` });
  expect(stdout.split("\0").slice(0, -1)).toEqual(paths);
});
