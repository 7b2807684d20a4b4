import { expect, test } from "vitest";
import { Activity } from "../../src/core/sessions/activity.ts";
import { ManualClock } from "../support/manual-clock.ts";

const listed = (lastKeyAt: number, typing = null) => ({
  run: "run",
  createdAt: 0,
  lastOutputAt: 0,
  lastInputAt: lastKeyAt,
  lastKeyAt,
  typing,
});

test.for([
  ["a prompt that was sent", ["hello", "\r"], "idle", "working", false],
  ["the key that answers a question", ["1"], "needs-you", "working", false],
  ["a draft, when a turn ends", ["half a thought"], "working", "idle", true],
  ["a draft, when a turn begins by itself", ["half a thought"], "idle", "working", true],
  ["a draft that ends in a new line", ["half", "\x1b\r"], "idle", "working", true],
] as const)("what is left unsent: %s", ([, keys, from, to, isUnsent]) => {
  const activity = new Activity({ read: () => null, write() {} }, new ManualClock());
  activity.seeListed(listed(0), "ours");
  for (const key of keys) activity.seeTyped("run", key);
  activity.seeTurn("run", from, to);
  expect(activity.typedSinceTurn(listed(0), null)).toBe(isUnsent);
});

test("another client's key is a draft until a turn begins, and the end of one does not clear it", () => {
  const activity = new Activity({ read: () => null, write() {} }, new ManualClock());
  const isDraftAt = (lastKeyAt: number) => {
    activity.seeListed(listed(lastKeyAt), "ours");
    return activity.typedSinceTurn(listed(lastKeyAt), null);
  };
  expect([isDraftAt(0), isDraftAt(1000)]).toEqual([false, true]);
  activity.seeTurn("run", "idle", "working", false);
  expect([isDraftAt(2000), isDraftAt(3000)]).toEqual([false, true]);
  activity.seeTurn("run", "working", "idle", false);
  expect(isDraftAt(3000)).toBe(true);
  // Our own scrolling moves tmux's time too, and must not cover the draft up.
  activity.seeOwnInput(listed(3000), "run", null);
  expect(isDraftAt(4000)).toBe(true);
});

test("a script's Enter that is listed late does not send a draft that came after it", () => {
  const activity = new Activity({ read: () => null, write() {} }, new ManualClock());
  activity.seeListed(listed(0), "ours");
  activity.seeOwnInput(listed(0), "run", null);
  activity.seeTyped("run", "half a thought");
  const late = listed(5000, { id: "1", last: "taken", at: 2000 });
  activity.seeListed(late, "ours");
  expect(activity.typedSinceTurn(late, 2000)).toBe(true);

  const next = listed(5000, { id: "2", last: "taken", at: 6000 });
  activity.seeListed(next, "ours");
  expect(activity.typedSinceTurn(next, null)).toBe(false);
});

test.for([
  ["ours", false],
  ["others", true],
] as const)(
  "a key that is listed while we attach is a draft only if a stranger is there: %s",
  ([clients, isDraft]) => {
    const activity = new Activity({ read: () => null, write() {} }, new ManualClock());
    activity.seeListed(listed(0), "ours");
    activity.seeOwnInput(listed(0), "run", null);
    activity.seeListed(listed(2000), "unsettled");
    expect(activity.typedSinceTurn(listed(2000), null)).toBe(false);
    // The terminal answers tmux's questions.
    activity.seeOwnInput(listed(2000), "run", null);
    activity.seeListed(listed(2000), clients);
    expect(activity.typedSinceTurn(listed(2000), null)).toBe(isDraft);
  },
);

test("what happens after the clock was set back is not made older by the next heartbeat", () => {
  const clock = new ManualClock();
  const activity = new Activity({ read: () => null, write() {} }, clock);
  clock.time -= 9 * 3600_000;
  activity.seeListed({ ...listed(0), lastOutputAt: clock.time }, "ours");
  activity.touch("run");
  activity.heartbeat();
  expect(activity.lastActiveAt("run")).toBe(clock.time);
});
