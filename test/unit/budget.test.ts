import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { judgeQueue } from "../../src/core/policy/admission.ts";
import { limitOf, nextCeiling } from "../../src/core/policy/budget.ts";
import { pressureOf } from "../../src/core/policy/pressure.ts";
import { joined, moved } from "../../src/core/policy/queue-order.ts";
import { judgePass } from "../../src/core/policy/reaper.ts";
import { withVisit } from "../../src/core/policy/recency.ts";
import { costOf } from "../../src/core/policy/start-cost.ts";
import { parseSettings } from "../../src/core/store/parse-settings.ts";
import { MB, NOTHING_IN_HAND, SimulatedFleet, SPARED, sessionOf, viewOf } from "./simulated-fleet.ts";

const GB = 1024 * MB;
const MINUTE = 60_000;
const NOW = 100 * MINUTE;
const DEFAULTS = parseSettings("", {}).values;
const WORKING = { turn: "working" };

const linux = (availableMb: number, fields = {}) => ({
  ...{ totalBytes: 8 * GB, availableBytes: availableMb * MB, swap: null, limited: false },
  ...fields,
});
const ticket = (nodeId: string, megabytes: number | null, fields = {}) => ({
  ...{ nodeId, title: nodeId, way: "queued", willWork: true, parents: [], hasHadItsShare: false },
  cost: megabytes === null ? null : { bytes: megabytes * MB, isGuess: false },
  ...fields,
});

function rule(
  sessions,
  tickets,
  { settings = { "budget.memory": "300M" } as object, memory = null, ...inHand } = {},
) {
  const { verdicts, sleeps } = judgeQueue(
    viewOf(sessions, settings, memory),
    { ...NOTHING_IN_HAND, tickets, ...inHand },
    NOW,
  );
  return {
    actions: [...verdicts.values()].map(({ action }) => action),
    reasons: [...verdicts.values()].map(({ reason }) => reason),
    slept: sleeps.map(({ session }) => session.nodeId),
  };
}

describe("the gate", () => {
  const idle = ["a", "b", "c"].map((id, index) =>
    sessionOf(id, { lastActiveAt: NOW - (3 - index) * MINUTE }),
  );

  test("sleeps the least recently used, no more than it takes, and lets in only once that is done", () => {
    expect(rule(idle.slice(1), [ticket("x", 100)])).toMatchObject({ actions: ["admit"], slept: [] });
    expect(rule(idle, [ticket("x", 150)])).toMatchObject({ actions: ["soon"], slept: ["a", "b"] });
    const leaving = new Map([["a", 100 * MB]]);
    expect(rule(idle, [ticket("x", 100)], { leaving })).toMatchObject({ actions: ["soon"], slept: [] });
    expect(rule(idle.slice(1), [ticket("x", 100)], { leaving })).toMatchObject({
      actions: ["soon"],
      slept: [],
    });
    const uneven = [
      { ...idle[0], memoryBytes: 20 * MB },
      { ...idle[1], memoryBytes: 280 * MB },
    ];
    expect(rule(uneven, [ticket("x", 100)]).slept).toEqual(["b"]);
  });

  test("favours a node that is returned to, and counts turns in a row as one visit", () => {
    const visit = (wasLastUsed: boolean) =>
      [1, 2, 3].reduce((all, n) => withVisit(all, wasLastUsed, NOW - 9000 + n), []);
    const slept = (visits: number[]) =>
      rule([{ ...idle[0], visits }, ...idle.slice(1)], [ticket("x", 100)]).slept;
    expect([slept(visit(false)), slept(visit(true))]).toEqual([["b"], ["a"]]);
  });

  test("counts a start at its expected peak until it has been measured", () => {
    const starting = sessionOf("a", { memoryBytes: 10 * MB });
    expect(rule([starting], [ticket("x", 100)], { reserved: new Map([["a", 250 * MB]]) })).toMatchObject({
      actions: ["soon"],
      slept: [],
    });
    expect(rule([], [ticket("x", 200), ticket("y", 200)]).actions).toEqual(["admit", "wait"]);
  });

  test("learns a start's cost from the node, else its project, else its kind, and else guesses", () => {
    const none = { ownPeak: null, peaksInProject: [], peaksElsewhere: [], running: [], sleptWith: null };
    const all = { ...none, ownPeak: 1, peaksInProject: [2, 900, 2], peaksElsewhere: [3], running: [4] };
    const less = [
      all,
      { ...all, ownPeak: null },
      { ...none, peaksElsewhere: [3], running: [4] },
      { ...all, sleptWith: 5 },
    ];
    expect(less.map((each) => costOf(each).bytes)).toEqual([1, 2, 3, 5]);
    expect(costOf(none).isGuess).toBe(true);
  });

  test("leaves one that was looked at a moment ago for a script, but not for a click", () => {
    const read = idle.map((session) => ({ ...session, attendedAt: NOW - 5000 }));
    expect(rule(read, [ticket("x", 100)])).toMatchObject({ actions: ["wait"], slept: [] });
    expect(rule(read, [ticket("x", 100, { way: "command" })])).toMatchObject({
      actions: ["soon"],
      slept: [],
    });
    const sated = ticket("a", null, { hasHadItsShare: true });
    const besideSated = ([first, ...others]) =>
      rule(
        [{ ...first, isPromptComing: true }, ...others.map((each) => ({ ...each, pinned: true }))],
        [ticket("x", 100), sated],
      ).slept;
    expect([besideSated(idle), besideSated(read)]).toEqual([["a"], []]);
    expect(rule(read, [ticket("x", 100, { way: "click" })]).slept).toEqual(["a"]);
    expect(rule(idle, [ticket("x", 100, { way: "spare" })]).slept).toEqual([]);
  });

  test.for([
    [{ "reaper.graceHours": 6 }, "3 agents that are within reaper.graceHours"],
    [{ "reaper.enabled": false }, "3 agents that may not sleep while the reaper is off"],
  ])("sleeps nothing with %o, and says why", ([more, why]) => {
    const settings = { "budget.memory": "300M", ...(more as object) };
    for (const way of ["queued", "click"])
      expect(rule(idle, [ticket("x", 100, { way })], { settings })).toEqual({
        actions: ["stuck"],
        reasons: [expect.stringContaining(why as string)],
        slept: [],
      });
  });

  test("says exactly what fills the budget, and lets a smaller one pass", () => {
    const sessions = [sessionOf("a", {}, { turn: "needs-you" }), sessionOf("b", { pinned: true })];
    expect(rule(sessions, [ticket("x", 150), ticket("y", 50)])).toMatchObject({
      actions: ["stuck", "admit"],
      reasons: [
        "It needs about 150 MB, and the budget is 300 MB. 200 MB is held by 1 agent that needs you and 1 that is pinned.",
        expect.any(String),
      ],
    });
  });

  test("runs one that is larger than the whole budget alone", () => {
    expect(rule([], [ticket("x", 900), ticket("y", 900)]).actions).toEqual(["admit", "wait"]);
    expect(rule(idle, [ticket("x", 900)])).toMatchObject({ actions: ["soon"], slept: ["a", "b", "c"] });
    expect(rule([sessionOf("a", {}, WORKING)], [ticket("x", 900), ticket("y", 10)]).actions).toEqual([
      "wait",
      "wait",
    ]);
  });

  test.for([{ "budget.memory": "200M" }, { "budget.working": 2 }])(
    "with %o, starts one child at a time rather than deadlock",
    (settings) => {
      const parents = ["p", "q"].map((id) => sessionOf(id, {}, WORKING));
      const tickets = [
        ticket("x", 100),
        ticket("c", 100, { parents: ["p"] }),
        ticket("d", 100, { parents: ["q"] }),
      ];
      const admitted = ({ actions }) => actions.map((action) => action === "admit");
      expect(admitted(rule(parents, tickets, { settings }))).toEqual([false, true, false]);
      const busy = [...parents, sessionOf("e", {}, WORKING)];
      expect(admitted(rule(busy, tickets, { settings, children: new Map([["e", ["p"]]]) }))).toEqual([
        false,
        false,
        false,
      ]);
      if ("budget.memory" in settings)
        expect(rule(parents, tickets, { settings }).reasons[0]).toContain(
          "2 agents that are waiting for their own children",
        );
    },
  );

  test.for([{ "budget.memory": "200M" }, { "budget.working": 2 }])(
    "with %o, starts a grandchild, a pinned parent's child, and the child of two",
    (settings) => {
      const [p, q] = ["p", "q"].map((id) => sessionOf(id, {}, WORKING));
      const [c, d] = [ticket("c", 100, { parents: ["p"] }), ticket("d", 100, { parents: ["q"] })];
      const pinned = [p, q].map((session) => ({ ...session, pinned: true }));
      expect([
        rule([p, q], [c], { settings }).actions,
        rule([p, q], [c], { settings, children: new Map([["p", ["q"]]]) }).actions,
        rule(pinned, [c, d], { settings }).actions.map((action) => action === "admit"),
        rule([p, q], [{ ...c, parents: ["p", "q"] }], { settings }).actions,
      ]).toEqual([["wait"], ["admit"], [true, false], ["admit"]]);
    },
  );

  test("lets four come up at once, and does not wait for agents that never tell their turn", () => {
    const beside = (neverTellsTurn: boolean) =>
      rule(
        [..."abcd"].map((id) => sessionOf(id, {}, { turn: "unknown", neverTellsTurn })),
        [ticket("x", 100)],
        { settings: {}, reserved: new Map([..."abcd"].map((id) => [id, MB])) },
      ).actions;
    expect([beside(false), beside(true)]).toEqual([["soon"], ["admit"]]);
  });

  test("on auto keeps the reaper's reserve free, and with no reading holds nothing back", () => {
    const auto = (memory, sessions = idle) => rule(sessions, [ticket("x", 150)], { settings: {}, memory });
    expect(auto(linux(1200))).toMatchObject({ actions: ["admit"], slept: [] });
    expect(auto(linux(1100)).slept).toEqual(["a"]);
    expect(auto(linux(300, { totalBytes: GB, limited: true })).slept).toEqual(["a", "b"]);
    expect(auto(null)).toMatchObject({ actions: ["admit"], slept: [] });
    expect(
      rule(idle, [ticket("x", 150)], { settings: { "budget.memory": "off" }, memory: linux(0) }).actions,
    ).toEqual(["admit"]);
    expect(
      rule(idle, [ticket("x", 150)], { settings: { "budget.memory": "9G" }, memory: linux(1100) }).slept,
    ).toEqual(["a"]);
  });

  test("on a Mac has no limit until the kernel warns, and then pays for a start with a sleep", () => {
    const at = (kernelPressure: number, before, now: number) => {
      const memory = linux(10, { kernelPressure });
      const held = { memory, usedBytes: 3 * GB, pressure: pressureOf(memory, 0, DEFAULTS) };
      const ceiling = nextCeiling(before, held, DEFAULTS, now);
      return { ceiling, bytes: limitOf({ ...held, ceiling }, DEFAULTS)?.bytes };
    };
    const { ceiling, bytes } = at(2, null, 0);
    expect([
      at(1, ceiling, 1).bytes,
      bytes,
      at(4, ceiling, 1000).bytes,
      at(4, ceiling, MINUTE).bytes,
    ]).toEqual([undefined, 3 * GB, 3 * GB, 2 * GB]);
  });
});

describe("the reaper, with no grace set,", () => {
  const sessions = [
    sessionOf("old", { lastActiveAt: NOW - 3 * MINUTE }),
    sessionOf("new", { lastActiveAt: NOW - 2 * MINUTE }),
    sessionOf("just now", { lastActiveAt: NOW - 5000 }),
    sessionOf("shell", { agent: null }),
  ];
  const taken = (settings: object, memory, nodes = []) =>
    [...judgePass({ ...viewOf(sessions, settings, memory), nodes }, NOW)].flatMap(
      ([{ nodeId }, { action }]) => (action === "sleep" ? nodeId : []),
    );

  test("takes agents after a minute under pressure, as many as it takes, and none without", () => {
    expect([taken({}, linux(1000)), taken({}, linux(0)), taken({}, linux(4000))]).toEqual([
      ["old"],
      ["old", "new"],
      [],
    ]);
    expect(taken({ "reaper.maxDetached": 1, "reaper.idleTimeoutHours": 0.01 }, linux(4000))).toEqual([]);
    expect(taken({ "budget.memory": "350M" }, linux(4000))).toEqual(["old"]);
    for (const settings of [
      { "reaper.graceHours": 6 },
      { "reaper.enabled": false },
      { "budget.memory": "off" },
    ])
      expect(taken(settings, linux(0))).toEqual([]);
  });

  test("gives a stall time to fade before it takes more", () => {
    const stalling = linux(4000, { stallPercent: 50 });
    const sleptAt = (at: number) => [{ sleep: { by: "the reaper", at } }];
    expect([taken({}, stalling, sleptAt(NOW - 15_000)), taken({}, stalling, sleptAt(NOW - MINUTE))]).toEqual([
      [],
      ["old", "new"],
    ]);
  });
});

test("a budget is read as people write it, and a bad one falls back with a warning", () => {
  const read = (value: unknown) => parseSettings(JSON.stringify({ budget: { memory: value } }), {});
  expect(
    [" 1,5 gb", "OFF ", "Auto"].map(
      (value) => limitOf({ memory: null, usedBytes: 0, ceiling: null }, read(value).values)?.bytes,
    ),
  ).toEqual([1.5 * GB, undefined, undefined]);
  for (const value of [6, "6", "0G", "-1G", "", "lots", null, true])
    expect(read(value)).toMatchObject({
      values: { "budget.memory": "auto" },
      warnings: [expect.stringContaining("budget.memory must be")],
    });
});

test("projects take turns in the queue, and a moved node stays where it was put", () => {
  const join = (queue, ids: string) =>
    ids.split(" ").reduce((all, id) => joined(all, { id, projectId: id[0] }), queue);
  const order = (queue) => queue.map(({ id }) => id).join(" ");
  const queue = join([], "a1 a2 a3 a4 b1 b2");
  expect(order(queue)).toBe("a1 a2 b1 a3 b2 a4");
  expect(order(join(moved(queue, queue.at(-1), 0), "c1"))).toBe("a4 a1 a2 b1 c1 a3 b2");
});

describe("in a simulated fleet", () => {
  const plans = (prompts: fc.Arbitrary<number>) =>
    fc.array(
      fc.record({
        megabytes: fc.integer({ min: 20, max: 700 }),
        project: fc.nat(3),
        turnSeconds: fc.integer({ min: 1, max: 6 }),
        prompts,
        isAwake: fc.boolean(),
        spared: fc.option(fc.constantFrom(...SPARED), { freq: 2 }),
        sparedSeconds: fc.nat(100),
      }),
      { minLength: 2, maxLength: 12 },
    );
  const settings = fc.record({
    "budget.memory": fc.integer({ min: 100, max: 1500 }).map((megabytes) => `${megabytes}M`),
    "budget.working": fc.option(fc.integer({ min: 1, max: 4 })),
  });
  const options = { seed: 17, numRuns: 150 };
  const runUntil = (fleet: SimulatedFleet, isDone: () => boolean, check = (_verdicts) => {}) => {
    while (!isDone() && fleet.second < 3000) check(fleet.step());
    expect(isDone()).toBe(true);
  };

  test("no spared or working session is chosen, and none is slept and woken in a loop", () => {
    let sleeps = 0;
    fc.assert(
      fc.property(plans(fc.nat(7)), settings, (all, chosen) => {
        const fleet = new SimulatedFleet(all, chosen);
        runUntil(fleet, () => fleet.agents.every(({ prompts }) => prompts === 0));
        for (const agent of fleet.sleeps) {
          expect(agent).toMatchObject({ wasSpared: false, state: "idle", isAdmitted: false });
          if (agent.wakes > 0) expect(agent.turnsSinceWake).toBeGreaterThanOrEqual(agent.prompts > 0 ? 3 : 1);
        }
        sleeps += fleet.sleeps.length;
      }),
      options,
    );
    expect(sleeps).toBeGreaterThan(300);
  });

  test("a start never passes the budget unless it runs alone, nor a turn the cap", () => {
    fc.assert(
      fc.property(plans(fc.nat(4)), settings, (all, chosen) => {
        const fleet = new SimulatedFleet(all, chosen);
        runUntil(
          fleet,
          () => fleet.agents.every(({ prompts }) => prompts === 0),
          (verdicts) => {
            const ours = fleet.awake.filter(
              (agent) => !(fleet.isSpared(agent) && agent.spared === "foreign"),
            );
            const hasStarted = ours.some(
              ({ id, state }) => state === "starting" && verdicts.get(id)?.action === "admit",
            );
            const megabytes = ours.reduce((sum, agent) => sum + agent.megabytes, 0);
            if (hasStarted && ours.length > 1)
              expect(megabytes).toBeLessThanOrEqual(Number.parseInt(chosen["budget.memory"], 10));
            expect(ours.filter(({ state }) => state === "working").length).toBeLessThanOrEqual(
              chosen["budget.working"] ?? 99,
            );
            for (const { reason } of verdicts.values()) expect(reason).toMatch(/^[A-Z\d].*\.$/);
          },
        );
      }),
      options,
    );
  });

  test("no prompt starves, even beside scripts that never stop sending", () => {
    fc.assert(
      fc.property(plans(fc.constantFrom(0, 1, 5, Number.POSITIVE_INFINITY)), settings, (all, chosen) => {
        const fleet = new SimulatedFleet(all, chosen);
        runUntil(fleet, () => fleet.agents.every(({ prompts, turns }) => prompts === 0 || turns >= 8));
      }),
      options,
    );
  });
});
