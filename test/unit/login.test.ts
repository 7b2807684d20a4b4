import { afterEach, beforeEach, expect, vi } from "vitest";
import { Login, Refused } from "../../src/core/machine/ssh/login.ts";
import { test } from "../support/fixture.ts";

const VISIT = "To authenticate, visit: http://127.0.0.1/a/1b2c";

beforeEach(() => void vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] }));
afterEach(() => void vi.useRealTimers());

function begin(folder: string, isAttended: boolean, line: string, before = ["An earlier line"]) {
  const [ask, fail] = [vi.fn(() => new Promise<string>(() => {})), vi.fn()];
  const login = new Login(
    "far",
    { folder, ask, isAttended: () => isAttended },
    { before: new Set(before), now: new Set() },
    fail,
  );
  login.read(line);
  return { login, ask, fail };
}

test("a login that has printed something waits five minutes for whoever sees it", ({ box }) => {
  const { login, fail } = begin(box.root, true, VISIT);
  vi.advanceTimersByTime(299_000);
  expect(fail).not.toHaveBeenCalled();
  vi.advanceTimersByTime(1000);
  expect(fail.mock.calls).toEqual([[expect.stringContaining(VISIT)]]);
  expect(login.failure("")).toBeInstanceOf(Refused);
});

test("with nobody there it fails after 30 s, and is tried again unless it named an address", ({ box }) => {
  const [visit, banner] = [begin(box.root, false, VISIT), begin(box.root, false, "Authorised users only")];
  vi.advanceTimersByTime(30_000);
  expect(visit.fail.mock.calls).toEqual([[`far did not answer within 30 s. It said: ${VISIT}`]]);
  expect([visit, banner].map(({ login }) => login.failure("") instanceof Refused)).toEqual([true, false]);
});

test("a banner that came before is not shown or waited for, and a first address gets a second try", ({
  box,
}) => {
  const [banner, first] = [begin(box.root, true, VISIT, [VISIT]), begin(box.root, false, VISIT, [])];
  vi.advanceTimersByTime(30_000);
  expect([banner.ask.mock.calls.length, banner.fail.mock.calls.length]).toEqual([0, 1]);
  expect([banner, first].map(({ login }) => login.failure("") instanceof Refused)).toEqual([false, false]);
});

test("a banner that the login passes is never shown", ({ box }) => {
  const { login, ask, fail } = begin(box.root, true, "Authorised users only");
  vi.advanceTimersByTime(4000);
  login.end();
  vi.runAllTimers();
  expect([ask.mock.calls, fail.mock.calls]).toEqual([[], []]);
});
