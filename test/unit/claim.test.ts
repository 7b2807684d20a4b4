import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, vi } from "vitest";
import type { Identity } from "../../src/core/machine/identity.ts";
import { readMac } from "../../src/core/machine/this-machine.ts";
import { claimIn, type Evidence } from "../../src/core/store/claim.ts";
import { changeRegister, type Owner, readRegister } from "../../src/core/store/register.ts";
import type { Traces } from "../../src/core/store/traces.ts";
import { test } from "../support/fixture.ts";

const HOUR = 3600_000;
const NOW = 1000 * HOUR;
const ALPHA: Identity = {
  id: "a",
  isAnonymous: false,
  host: "alpha",
  boot: "1",
  spell: "1",
  hardware: ["x"],
};
const OWNER: Owner = { key: "first", machine: ALPHA, at: NOW - 5 * HOUR, formerSpells: [], witnesses: null };

/** A machine with alpha's id and another boot, which has been up for two hours. */
const evidence = (identity: Partial<Identity>, traces: Partial<Traces> = {}): Evidence => ({
  here: {
    identity: { ...ALPHA, boot: "2", spell: "2", ...identity },
    upSince: NOW - 2 * HOUR,
    runs: () => false,
    hostsAny: () => false,
  },
  now: NOW,
  uptimeMs: 2 * HOUR,
  isLocked: () => false,
  tracesOfFirst: () => ({
    summary: null,
    processes: [],
    runs: [],
    clocks: null,
    isServedElsewhere: false,
    ...traces,
  }),
  isHomeOnShare: () => false,
  newKey: () => "new",
});

test.for([
  ["a new name", { host: "beta" }, "first"],
  ["a new network card", { hardware: ["y"] }, "first"],
  ["a new name and one more card", { host: "beta", hardware: ["y", "x"] }, "first"],
  ["a new name and only other cards", { host: "beta", hardware: ["y"] }, "new"],
  ["the same name and a new id", { id: "b" }, "new"],
] as const)("a machine that starts with %s", ([, identity, key]) => {
  expect(claimIn({ owners: [OWNER], taken: [] }, evidence(identity)).key).toBe(key);
});

test("containers of one image are told apart by name, and one that is renamed while it runs is the same", () => {
  const register = { owners: [{ ...OWNER, machine: { ...ALPHA, isAnonymous: true } }], taken: [] };
  const keyOf = (identity: Partial<Identity>) =>
    claimIn(register, evidence({ ...identity, isAnonymous: true })).key;
  expect([keyOf({}), keyOf({ host: "beta" }), keyOf({ host: "beta", spell: "1" })]).toEqual([
    "first",
    "new",
    "first",
  ]);
});

const opened = (openedAt: number) => ({ processes: [{ boot: "1", pid: 9, start: 1, openedAt }] });

test.for([
  ["a session from before this machine started", opened(NOW - 3 * HOUR), "first"],
  ["a session of another boot since then", opened(NOW - HOUR), "new"],
  ["a session from a clock that was far ahead", opened(NOW + HOUR), "first"],
  ["idle clocks that this boot may have saved", { clocks: { wall: NOW - HOUR, awake: HOUR } }, "first"],
  [
    "idle clocks of a machine that was up for longer",
    { clocks: { wall: NOW - HOUR, awake: 1.5 * HOUR } },
    "new",
  ],
  ["idle clocks from before this boot", { clocks: { wall: NOW - 3 * HOUR, awake: 90 * HOUR } }, "first"],
] as const)("a profile with no owner that holds %s", ([, traces, key]) => {
  expect(claimIn({ owners: [], taken: [] }, evidence({}, traces)).key).toBe(key);
});

test.for([
  ["another boot, on a local disk", "1", 3, false, false],
  ["another boot, on a share", "1", 3, true, true],
  ["this boot, from before this container began", "2", 3, false, true],
  ["this machine since it came up", "2", 1, true, false],
] as const)("whether the sessions of %s may run elsewhere", ([, boot, hoursAgo, isShare, expected]) => {
  const traces = { processes: [{ boot, pid: 9, start: 1, openedAt: NOW - hoursAgo * HOUR }] };
  const owner = claimIn({ owners: [], taken: [] }, { ...evidence({}, traces), isHomeOnShare: () => isShare });
  expect(owner).toMatchObject({ key: "first", witnesses: { mayRunElsewhere: expected } });
});

test("a change to the register that another overtakes is made again, on top of that one", ({ box }) => {
  const add = (key: string) => (register) => ({
    ...register,
    owners: [...register.owners, { ...OWNER, key }],
  });
  const overtake = [() => changeRegister(box.home, add("b"))];
  changeRegister(box.home, (register) => {
    overtake.pop()?.();
    return add("a")(register);
  });
  expect(readRegister(box.home).owners.map(({ key }) => key)).toEqual(["b", "a"]);
});

test("a Mac is asked for its id once a boot", ({ box }) => {
  const asked = join(box.root, "asked");
  box.program(
    "ioreg",
    `echo ioreg >>${asked}; echo '    "IOPlatformUUID" = "0A1B2C3D-0000-1111-2222-333344445555"'`,
  );
  vi.stubEnv("PATH", box.env.PATH);
  onTestFinished(() => void vi.unstubAllEnvs());
  box.program("sysctl", "echo BOOT-1");

  const { id, boot } = readMac(() => box.root);
  expect([id, boot]).toEqual([expect.stringMatching(/^[0-9a-f]{24}$/), "BOOT-1"]);
  expect(readMac(() => box.root).id).toBe(id);
  expect(readFileSync(asked, "utf8")).toBe("ioreg\n");

  box.write("machine-ids", "old\nBOOT-0\n0");
  expect(readMac(() => box.root)).toMatchObject({ id, boot });
});
