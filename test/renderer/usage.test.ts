import { expect, test } from "vitest";
import { describeTotal, usageOf } from "../../src/renderer/features/memory/usage.ts";

test.each([
  [251, "normal"],
  [250, "high"],
  [101, "high"],
  [100, "critical"],
])("%i of 1000 available is %s", (availableBytes, level) => {
  expect(usageOf({ totalBytes: 1000, availableBytes }).level).toBe(level);
});

test.each([
  [[1024, 2048], "3 KB"],
  [[1024, null], "At least 1 KB"],
  [[null, null], "Not measured"],
])("the rows %j total %s", (rows, total) => {
  expect(describeTotal(rows)).toBe(total);
});
