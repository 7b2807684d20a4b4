import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Pacer } from "../../src/core/terminals/pacer.ts";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function flooded() {
  const sent: string[] = [];
  const pacer = new Pacer((data) => sent.push(data));
  const chunks = Array.from({ length: 400 }, (_, index) => `${index} `.padEnd(1000, "y"));
  for (const chunk of chunks) {
    pacer.output(chunk);
    vi.advanceTimersByTime(1);
  }
  return { pacer, sent, all: chunks.join("") };
}

test("a flood arrives whole and in order, in few batches, and what follows it at once", () => {
  const { pacer, sent, all } = flooded();
  vi.runAllTimers();
  expect(sent.join("")).toBe(all);
  expect(sent.length).toBeLessThan(20);
  pacer.output("$");
  expect(sent.at(-1)).toBe("$");
});

test("after a key nothing is held back", () => {
  const { pacer, sent, all } = flooded();
  pacer.noteInput();
  pacer.output(all);
  pacer.output("^C");
  expect(sent.join("")).toBe(`${all}${all}^C`);
});
