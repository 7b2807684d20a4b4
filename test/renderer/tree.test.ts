import { expect, test } from "vitest";
import { withDescendants } from "../../src/protocol/family.ts";

test("a spared process keeps its own children, when another machine has the same pids", () => {
  const [parent, child, farParent, farChild] = ["here", "far"].flatMap((boot) => [
    { boot, pid: 10, parentPid: 1, start: 1 },
    { boot, pid: 11, parentPid: 10, start: 2 },
  ]);
  expect([...withDescendants([parent, child, farParent, farChild], [parent])]).toEqual([parent, child]);
});
