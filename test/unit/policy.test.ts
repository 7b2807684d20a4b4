import fc from "fast-check";
import { expect, test } from "vitest";
import { judgeClosing } from "../../src/core/policy/closing.ts";
import { planFree } from "../../src/core/policy/free-plan.ts";
import { capOf, pressureOf } from "../../src/core/policy/pressure.ts";
import { judgePass } from "../../src/core/policy/reaper.ts";
import { judgeGrowth } from "../../src/core/policy/runaway.ts";
import { parseSettings } from "../../src/core/store/parse-settings.ts";
import { parseSize } from "../../src/protocol/format.ts";
import { settingEntries } from "../../src/protocol/settings.ts";

const GB = 1024 ** 3;
const HOUR = 3600_000;
const NOW = 100 * HOUR;
const DEFAULTS = parseSettings("", {}).values;
const IDLE = { turn: "idle", typedSinceTurn: false, pending: null, unresumable: null };

const session = (name: string, fields = {}) => ({
  ref: { name },
  listed: { panes: [{}] },
  title: null,
  claim: "node",
  watched: false,
  pinned: false,
  onOpenCanvas: false,
  uninspected: null,
  job: null,
  agent: IDLE,
  lastActiveAt: 0,
  attendedAt: null,
  visits: [],
  memoryBytes: GB / 2,
  ...fields,
});
const memory = (availableGb: number, fields = {}) => ({
  totalBytes: 32 * GB,
  availableBytes: availableGb * GB,
  swap: null,
  limited: false,
  ...fields,
});
const viewOf = (sessions, { memory: reading = memory(20), settings = DEFAULTS }) => ({
  machine: { can: { bePolled: true } },
  sessions,
  titles: new Map(),
  account: { ok: true, groups: new Map() },
  memory: { ok: reading !== null, memory: reading },
  settings: { values: settings, broken: null },
  warningSince: null,
  nodes: [],
});
const taken = (sessions, conditions = {}) =>
  [...judgePass(viewOf(sessions, conditions), NOW)]
    .filter(([, { action }]) => action === "sleep")
    .map(([{ ref }]) => ref.name);

test("under pressure it takes agents first, the longest idle first, until the shortfall is covered", () => {
  const sessions = [
    session("shell", { agent: null }),
    session("newer", { lastActiveAt: 20 * HOUR }),
    session("older", { lastActiveAt: 10 * HOUR, onOpenCanvas: true }),
    session("recent", { lastActiveAt: NOW - 30_000 }),
  ];
  expect(taken(sessions)).toEqual([]);
  expect(taken(sessions, { memory: memory(2.5) })).toEqual(["older", "newer"]);
  expect(taken(sessions, { memory: memory(0) })).toEqual(["older", "newer", "shell"]);
  expect(taken(sessions, { memory: null })).toEqual([]);
  expect(taken(sessions, { settings: { ...DEFAULTS, "reaper.idleTimeoutHours": 85 } })).toEqual([
    "older",
    "shell",
  ]);
});

test("the cap and the ptys take at most a batch, and never from an open canvas", () => {
  const many = (count: number, fields = {}) =>
    Array.from({ length: count }, (_, index) => session(String(index), fields));
  expect([
    taken(many(18)).length,
    taken(many(60)).length,
    taken(many(60, { onOpenCanvas: true })).length,
  ]).toEqual([2, 8, 0]);
  expect(taken(many(5), { memory: memory(20, { ptys: { used: 93, limit: 100 } }) })).toHaveLength(3);
  expect([
    capOf(null, DEFAULTS),
    capOf(memory(1, { totalBytes: 4 * GB }), DEFAULTS),
    capOf(memory(1, { kernelPressure: 1 }), DEFAULTS),
  ]).toEqual([48, 8, 48]);
});

test.for([
  [memory(3.3), 0, false],
  [memory(3.1), 0, true],
  [memory(0.9, { totalBytes: 4 * GB }), 0, true],
  [memory(0.3, { totalBytes: GB }), 0, false],
  [memory(0.2, { totalBytes: GB }), 0, true],
  [memory(9, { swap: { totalBytes: 10, usedBytes: 9 } }), 0, false],
  [memory(7, { swap: { totalBytes: 10, usedBytes: 9 } }), 0, true],
  [memory(7, { swap: { totalBytes: 0, usedBytes: 0 } }), 0, false],
  [memory(20, { stallPercent: 12 }), 0, true],
  [memory(0.1, { kernelPressure: 1 }), 0, false],
  [memory(0.1, { kernelPressure: null }), 0, false],
  [memory(20, { kernelPressure: 2 }), 4, false],
  [memory(20, { kernelPressure: 2 }), 5, true],
  [memory(20, { kernelPressure: 4 }), 0, true],
])("pressure of %j after %i minutes is %s", ([reading, minutes, expected]) => {
  expect(pressureOf(reading, minutes * 60_000, DEFAULTS) !== null).toBe(expected);
});

const rarely = (value: unknown, usual: unknown) => fc.constantFrom(usual, usual, usual, usual, value);
const anySessions = fc
  .array(
    fc.record({
      claim: fc.constantFrom("node", "node", "node", "orphan", "other-app", "unknown"),
      watched: rarely(true, false),
      pinned: rarely(true, false),
      onOpenCanvas: fc.boolean(),
      uninspected: rarely("ps failed", null),
      job: rarely("a job", null),
      agent: fc.option(
        fc.record({
          turn: fc.constantFrom("idle", "idle", "idle", "working", "needs-you", "unknown"),
          typedSinceTurn: rarely(true, false),
          pending: rarely("a wake-up", null),
          unresumable: rarely("no id", null),
        }),
      ),
      lastActiveAt: fc.option(fc.integer({ min: 80 * HOUR, max: 101 * HOUR })),
      memoryBytes: fc.option(fc.nat(GB)),
    }),
    { maxLength: 40, size: "max" },
  )
  .map((all) => all.map((fields, index) => session(String(index), fields)));
const anyMemory = fc.option(fc.nat(32).map((available) => memory(available / 4)));

test("no input makes any policy choose a spared session", () => {
  let chosen = 0;
  fc.assert(
    fc.property(anySessions, anyMemory, fc.constantFrom("ours", "all"), (sessions, reading, scope) => {
      const settings = { ...DEFAULTS, "reaper.scope": scope, "reaper.idleTimeoutHours": 1 };
      const reaped = taken(sessions, { memory: reading, settings });
      const freed = planFree(
        viewOf(sessions, { settings }),
        { bytes: 99 * GB, includeStrays: true },
        NOW,
      ).map(({ name }) => name);
      const closed = sessions
        .filter((each) => judgeClosing(each, "idle").action === "close")
        .map(({ ref }) => ref.name);
      for (const name of [...reaped, ...freed, ...closed]) {
        const { claim, agent, ...rest } = sessions[name];
        expect(scope === "all" ? ["node", "orphan"] : ["node"]).toContain(claim);
        expect(rest).toMatchObject({ watched: false, pinned: false, uninspected: null, job: null });
        expect(agent ?? IDLE).toEqual(IDLE);
        chosen++;
      }
      for (const name of reaped)
        expect(NOW - (sessions[name].lastActiveAt ?? NOW)).toBeGreaterThanOrEqual(
          sessions[name].agent && pressureOf(reading, 0, settings) ? 60_000 : 6 * HOUR,
        );
    }),
    { seed: 3, numRuns: 500 },
  );
  expect(chosen).toBeGreaterThan(500);
});

test("no malformed setting makes the reaper take more than the defaults would", () => {
  const names = settingEntries.filter(([name]) => name.startsWith("reaper.") && name !== "reaper.enabled");
  const malformed = fc.constantFrom(
    "",
    " ",
    0,
    "0",
    -1,
    "-0.5",
    "NaN",
    "Infinity",
    "1e3",
    "0x10",
    "6h",
    "1,5",
    true,
    [],
    [1],
  );
  fc.assert(
    fc.property(
      anySessions,
      anyMemory,
      fc.constantFrom(...names),
      malformed,
      fc.boolean(),
      (sessions, reading, [name, { variable, fallback }], value, inFile) => {
        // An empty list is well formed where a list is wanted.
        fc.pre(JSON.stringify(value) !== JSON.stringify(fallback));
        const viaVariable = variable && !inFile && !Array.isArray(value);
        const { values, warnings } = viaVariable
          ? parseSettings("", { [variable]: String(value) })
          : parseSettings(JSON.stringify({ [name]: value }), {});
        expect(warnings).toEqual([expect.stringContaining(viaVariable ? variable : name)]);
        expect(taken(sessions, { memory: reading, settings: values })).toEqual(
          taken(sessions, { memory: reading }),
        );
      },
    ),
    { seed: 4, numRuns: 400 },
  );
});

test("only the grace takes a fraction", () => {
  const { values, warnings } = parseSettings("", {
    NODETERM_SESSION_GRACE_HOURS: " 0.5 ",
    NODETERM_SESSION_REAP_BATCH: "2.5",
    NODETERM_SESSION_PSI_FULL_AVG60: "0.5",
  });
  expect([
    values["reaper.graceHours"],
    values["reaper.batch"],
    values["reaper.psiFullAvg60"],
    warnings.length,
  ]).toEqual([0.5, 8, 10, 2]);
});

test("sizes as people type them", () => {
  expect(["4G", "4GB", "4 GiB", " 4g ", "4096m", "1.5g", "1,5 G"].map(parseSize)).toEqual(
    [4, 4, 4, 4, 4, 1.5, 1.5].map((size) => size * GB),
  );
  expect(["4", "", "0G", "-1G", "1,500M", "G", "4 GX"].map(parseSize)).toEqual(Array(7).fill(null));
});

test("steady growth is a runaway, and one large load is not", () => {
  const at = (...megabytes: number[]) =>
    megabytes.map((size, index) => ({ at: index * 15_000, bytes: size * 1024 ** 2 }));
  expect(judgeGrowth(at(0, 300, 600, 900), 20 * GB)).toMatchObject({ bytesPerSecond: 20 * 1024 ** 2 });
  expect(judgeGrowth(at(0, 300, 600), GB)).not.toBeNull();
  expect([judgeGrowth(at(0, 300, 600), 20 * GB), judgeGrowth(at(0, 4000, 4001, 4002), GB)]).toEqual([
    null,
    null,
  ]);
});
