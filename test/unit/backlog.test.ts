import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Backlog } from "../../src/core/terminals/backlog.ts";
import { Pace } from "../../src/protocol/pace.ts";

const KB = 1024;

beforeEach(() => void vi.useFakeTimers({ toFake: ["performance"] }));
afterEach(() => void vi.useRealTimers());

/** Pours out so much at once, has the viewer catch up in that time, and tells how much it was given. */
function pour(backlog: Backlog, kilobytes: number, catchUpMs: number): number {
  const given = Array.from({ length: kilobytes }, () => backlog.admit(KB)).filter(Boolean).length;
  vi.advanceTimersByTime(catchUpMs);
  expect(backlog.acknowledge(given * KB)).toBe(given < kilobytes);
  return given;
}

test("a slow viewer is given little of a flood, and then a large screen whole", () => {
  const backlog = new Backlog();
  expect([5000, 5000, 100, 100].map((kilobytes) => pour(backlog, kilobytes, 600))).toEqual([65, 17, 17, 100]);
});

test("a fast viewer is given more, and so is one that was clicked in", () => {
  const [fast, clicked] = [new Backlog(), new Backlog()];
  clicked.noteInput();
  expect([pour(fast, 5000, 20), pour(fast, 5000, 20), pour(clicked, 200, 20)]).toEqual([65, 257, 200]);
});

test.for([
  [25_000, 50],
  [125_000, 600],
  [1_250_000, 100],
])(
  "pieces at %d bytes a second, %d ms away, fill the link and keep little waiting",
  async ([rate, roundTripMs]) => {
    const pace = new Pace(1024 * KB);
    const delays = [];
    while (delays.length < 30) {
      delays.push((1000 * pace.bytes) / rate);
      await pace.time(Promise.resolve().then(() => vi.advanceTimersByTime(roundTripMs + delays.at(-1))));
    }
    expect(Math.max(...delays)).toBeLessThan(500);
    expect(delays.at(-1)).toBeGreaterThan(100);
  },
);
