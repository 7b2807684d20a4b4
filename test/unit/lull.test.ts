import { expect, test } from "vitest";
import { judgeLull } from "../../src/core/policy/lull.ts";
import { parseSettings } from "../../src/core/store/parse-settings.ts";

const [MB, GB, HOUR] = [1024 ** 2, 1024 ** 3, 3600_000];
const AMPLE = { totalBytes: 16 * GB, availableBytes: 9 * GB, swap: null, limited: false };

/** Which of some readings, 15 s apart and after an hour's quiet, is the first to call for a sample. */
function firstDue(readings: (object | null)[], budget = "auto") {
  const { values } = parseSettings(JSON.stringify({ budget: { memory: budget } }), {});
  let lull = { movedAt: 0, sampledAt: HOUR, heldBytes: GB, grownBytes: 0, last: { at: HOUR, memory: AMPLE } };
  return readings.findIndex((reading, index) => {
    const glance = { at: HOUR + 15_000 * (index + 1), memory: reading && { ...AMPLE, ...reading } };
    const judged = judgeLull(lull, glance, values);
    lull = judged.lull;
    return judged.isDue;
  });
}
const falling = (megabytes: number) =>
  Array.from({ length: 30 }, (_, index) => ({ availableBytes: 9 * GB - megabytes * MB * (index + 1) }));

test.for([
  ["nothing changes, after 5 minutes", falling(0), 19],
  ["memory falls too slowly to run out soon, after 5 minutes", falling(20), 19],
  ["it falls half as fast as would alarm the guard", falling(40), 0],
  ["swap takes the growth", [{}, { swap: { totalBytes: 8 * GB, usedBytes: 100 * MB } }], 1],
  ["a Mac's compressor takes it", [{}, { kernelPressure: 1, compressedAwayBytes: 100 * MB }], 1],
  ["a Mac warns", [{ kernelPressure: 1 }, { kernelPressure: 2 }], 1],
  ["the machine stalls", [{}, { stallPercent: 50 }], 1],
  ["ptys run out", [{}, { ptys: { used: 95, limit: 100 } }], 1],
  ["memory cannot be read", [{}, null], 1],
] as const)("a lull ends when %s", ([, readings, due]) => {
  expect(firstDue([...readings])).toBe(due);
});

test("a lull ends when a slow growth has taken half of what the budget had left", () => {
  expect(firstDue(falling(20), "1224M")).toBe(5);
  expect(firstDue(falling(0), "1000M")).toBe(0);
});
