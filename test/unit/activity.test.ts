import { expect, test } from "vitest";
import { Activity } from "../../src/core/sessions/activity.ts";
import { ManualClock } from "../support/manual-clock.ts";

test.for([
  ["a prompt that was sent", ["hello", "\r"], "idle", "working", false],
  ["the key that answers a question", ["1"], "needs-you", "working", false],
  ["a draft, when a turn ends", ["half a thought"], "working", "idle", true],
  ["a draft, when a turn begins by itself", ["half a thought"], "idle", "working", true],
  ["a draft that ends in a new line", ["half", "\x1b\r"], "idle", "working", true],
] as const)("what is left unsent: %s", ([, keys, from, to, isUnsent]) => {
  const activity = new Activity({ read: () => null, write() {} }, new ManualClock());
  activity.seeListed({ run: "run", lastOutputAt: 0, lastInputAt: 0 }, false);
  for (const key of keys) activity.seeTyped("run", key);
  activity.seeTurn("run", from, to);
  expect(activity.typedSinceTurn("run")).toBe(isUnsent);
});
