import { expect, test } from "vitest";
import type { Points } from "../../src/protocol/verdicts.ts";
import { whyNoneSleeps } from "../../src/renderer/features/memory/pressure.ts";
import { peakOf, stepPath, valuesAt, within } from "../../src/renderer/supervisor/points.ts";
import { session } from "../e2e/samples.ts";

const points: Points = [
  [0, 5],
  [10, 10],
  [20, null],
  [30, 5],
];

test("a point holds until the next, and what was not measured stays a gap", () => {
  expect(within(points, 15, 25)).toEqual([
    [15, 10],
    [20, null],
  ]);
  expect(valuesAt(points, [-1, 9, 10, 25, 99])).toEqual([null, 5, 10, null, 5]);
  expect(stepPath(points, 40, 40, 10)).toBe("M0.0 5.0H10.0V0.0H20.0M30.0 5.0H40.0");
  expect(peakOf([[0, null]])).toBeNull();
});

test("reasons that differ only in a time are counted together", () => {
  const kept = (id: string, reason: string) => session(id, { verdict: { action: "keep", reason } });
  expect(
    whyNoneSleeps([
      { ...kept("a", "It is pinned."), memoryBytes: null },
      kept("b", "It may sleep in 5 h 10 min."),
      kept("c", "It may sleep in 4 s."),
    ]),
  ).toEqual([
    "2 sessions, 200 MB, for example: It may sleep in 5 h 10 min.",
    "1 session, not measured: It is pinned.",
  ]);
});
