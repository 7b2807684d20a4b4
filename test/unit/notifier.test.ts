import { setImmediate as nextTurn } from "node:timers/promises";
import { expect, test } from "vitest";
import { Notifier } from "../../src/core/supervisor/notifier.ts";
import { Announcer } from "../../src/core/support/announcer.ts";
import { ManualClock } from "../support/manual-clock.ts";

test("a fleet's events come in few runs, each once, the most urgent first, and none that was read meanwhile", async () => {
  const [clock, marked, statuses, runs] = [new ManualClock(), new Announcer(), [], []];
  const run = async (_argv, { input, timeoutMs }) => {
    runs.push({ ...JSON.parse(input), timeoutMs });
    return { status: 0, stdout: "", stderr: "" };
  };
  new Notifier({
    ...{ clock, attention: { marked }, statuses: { on: () => statuses }, isOpen: () => true },
    settings: { values: { "notify.command": "cat" } },
    layout: { nodeOf: () => null },
    tabs: { isMuted: () => false },
    machines: { get: () => null, local: { machine: { run } } },
  }).start();

  for (let second = 0; second < 240; second++) {
    if (second < 200) {
      const [ref, kind] = [{ run: String(second) }, second === 100 ? "needs-you" : "finished"];
      statuses.push({ ref, name: second, unread: second === 150 ? null : { kind } });
      marked.announce({ ref, kind, at: clock.now() });
    }
    await clock.advance(1000);
    await nextTurn();
  }
  const names = runs.flatMap((event) => [event, ...event.more]).map(({ name }) => name);
  expect(names.toSorted((a, b) => a - b)).toEqual([...Array(200).keys()].filter((name) => name !== 150));
  expect(runs.map(({ more }) => more.length > 0)).toEqual([...Array(5).fill(false), ...Array(7).fill(true)]);
  expect(runs.filter(({ event }) => event === "needs-you")).toMatchObject([{ name: 100, timeoutMs: 10_000 }]);
});
