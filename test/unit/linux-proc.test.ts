import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { LinuxPlatform } from "../../src/core/machine/linux/linux.ts";
import { withinCgroup } from "../../src/core/machine/linux/memory.ts";
import { parseMeminfo, parseStat, parseUsage } from "../../src/core/machine/linux/parse.ts";
import { handedOutBetween, parsePidCounter } from "../../src/core/machine/linux/pid-counter.ts";
import { test } from "../support/fixture.ts";
import { MB } from "../support/sandbox.ts";

const stat = (pid: number, name: string, parent: number, state = "S") =>
  `${pid} (${name}) ${state} ${parent} ${pid} ${pid} 0 -1 0 0 0 0 0 7 3 0 0 20 0 1 0 4242 0 0\n`;
const STATUS =
  "Name:\tx\nVmRSS:\t    9000 kB\nRssAnon:\t    6000 kB\nRssShmem:\t     100 kB\nVmPTE:\t      50 kB\nVmSwap:\t      8 kB\n";
const EXACT = { memory: "exact", ports: false } as const;

test("a name may hold spaces, parentheses and newlines", () => {
  expect(parseStat(stat(5, "a) Z (b\nc", 2))).toMatchObject({
    pid: 5,
    name: "a) Z (b\nc",
    parentPid: 2,
    start: 4242,
    cpuMs: 100,
  });
  expect(parseStat(stat(5, "gone", 2, "Z"))).toBeNull();
  expect(() => parseStat("5 (cut")).toThrow();
});

test("memory is a process's share plus its page tables, and null where nothing could be read", () => {
  const rollup =
    "Rss: 9000 kB\nPss_Anon:  2000 kB\nPss_File: 700 kB\nPss_Shmem: 10 kB\nSwap: 8 kB\nSwapPss: 4 kB\n";
  expect(parseUsage(STATUS, rollup)).toEqual({
    memoryBytes: 2060 * 1024,
    rssBytes: 9000 * 1024,
    swapBytes: 4096,
  });
  expect(parseUsage(STATUS, "").memoryBytes).toBe(6150 * 1024);
  expect(parseUsage("", "")).toEqual({ memoryBytes: null, rssBytes: null, swapBytes: null });
});

test("without MemAvailable there is no reading", () => {
  expect(parseMeminfo("MemTotal: 4096 kB\nMemFree: 1 kB\nMemAvailable: 1024 kB\n")).toMatchObject({
    totalBytes: 4 * MB,
    availableBytes: MB,
  });
  expect(() => parseMeminfo("MemTotal: 4096 kB\nMemFree: 1 kB\n")).toThrow("MemAvailable");
});

test("a table survives a cycle of parents, and a process that vanishes", async ({ box }) => {
  box.write("proc/uptime", "100.00 1\n");
  box.write("proc/sys/kernel/random/boot_id", "boot\n");
  for (const [pid, parent] of [
    [10, 11],
    [11, 10],
    [12, 1],
  ]) {
    box.write(`proc/${pid}/stat`, stat(pid, "x", parent));
    box.write(`proc/${pid}/status`, STATUS);
  }
  mkdirSync(join(box.root, "proc/13"));
  const platform = new LinuxPlatform(join(box.root, "proc"));
  box.onDispose(() => platform.dispose());
  const rows = await platform.table(EXACT, Promise.resolve({ pids: [10, 13], ttys: [] }));
  expect(rows.map(({ pid }) => pid)).toEqual([10, 11]);
});

test.for(["proc", "missing"])(
  "an unreadable table is a failure, not an empty list: %s",
  async (folder, { box }) => {
    box.write("proc/uptime", "100.00 1\n");
    const platform = new LinuxPlatform(join(box.root, folder));
    box.onDispose(() => platform.dispose());
    await expect(platform.table(EXACT, Promise.resolve({ pids: [], ttys: [] }))).rejects.toThrow(
      "could not be read",
    );
  },
);

const MACHINE = { totalBytes: 8000 * MB, availableBytes: 6000 * MB, swap: null, limited: false };

test.for([
  [
    "v2, on an ancestor",
    "0::/a/b",
    {
      "a/memory.max": 1000 * MB,
      "a/memory.current": 700 * MB,
      "a/memory.stat": `inactive_file ${100 * MB}\n`,
      "a/b/memory.max": "max",
    },
    400,
  ],
  [
    "v1, with only the top mounted",
    "4:memory:/docker/x\n0::/",
    {
      "memory/memory.limit_in_bytes": 1000 * MB,
      "memory/memory.usage_in_bytes": 300 * MB,
      "memory/memory.stat": `active_file 1\ntotal_active_file ${50 * MB}\n`,
    },
    750,
  ],
  [
    "memory.high below memory.max, with reclaimable slab",
    "0::/a",
    {
      "a/memory.max": 2000 * MB,
      "a/memory.high": 1000 * MB,
      "a/memory.current": 900 * MB,
      "a/memory.stat": `slab_reclaimable ${200 * MB}\nslab_unreclaimable ${50 * MB}\n`,
    },
    300,
  ],
  ["none that is lower", "4:memory:/", { "memory/memory.limit_in_bytes": "9223372036854771712" }, null],
])("a cgroup's limit: %s", async ([, membership, files, available], { box }) => {
  box.write("proc/self/cgroup", `${membership}\n`);
  for (const [name, value] of Object.entries(files)) box.write(`cgroup/${name}`, `${value}\n`);
  expect(await withinCgroup(MACHINE, join(box.root, "proc"), join(box.root, "cgroup"))).toEqual(
    available
      ? { totalBytes: 1000 * MB, availableBytes: available * MB, swap: null, limited: true }
      : MACHINE,
  );
});

test.for([
  ["a slice's own", { "a/memory.high": 1000 * MB, "a/memory.pressure": "full avg60=2.50" }, 2.5],
  ["an unlimited container's own", { "memory.pressure": "full avg60=1.00" }, 1],
  ["none, and not the host's, under a limit without that file", { "a/memory.max": 1000 * MB }, undefined],
  ["the machine's, outside any limit", { "a/memory.pressure": "full avg60=2.50" }, 40],
])("the stall is %s", async ([, files, stall], { box }) => {
  box.write("proc/self/cgroup", "0::/a\n");
  for (const [name, value] of Object.entries({ ...files, "a/memory.current": 1 }))
    box.write(`cgroup/${name}`, `${value}\n`);
  const host = { ...MACHINE, stallPercent: 40 };
  expect((await withinCgroup(host, join(box.root, "proc"), join(box.root, "cgroup"))).stallPercent).toBe(
    stall,
  );
});

test("a cgroup that may not swap is not short of the host's swap", async ({ box }) => {
  box.write("proc/self/cgroup", "0::/\n");
  const files = { max: 1000 * MB, current: 1, "swap.max": 0, "swap.current": 0 };
  for (const [name, value] of Object.entries(files)) box.write(`cgroup/memory.${name}`, `${value}\n`);
  const host = { ...MACHINE, swap: { totalBytes: MB, usedBytes: MB } };
  const { swap } = await withinCgroup(host, join(box.root, "proc"), join(box.root, "cgroup"));
  expect(swap).toEqual({ totalBytes: 0, usedBytes: 0 });
});

test("a pid may be new if it lies in the range handed out, or if the circle may have closed", () => {
  const at = (lastPid: number, forks: number) =>
    parsePidCounter(`0.1 0.1 0.1 1/100 ${lastPid}\n`, `processes ${forks}\n`, "32768\n");
  const among = (from, to) => [400, 1500, 32000].filter(handedOutBetween(from, to));
  expect(among(at(1000, 1), at(2000, 1001))).toEqual([1500]);
  expect(among(at(31000, 1), at(500, 2000))).toEqual([400, 32000]);
  expect(among(at(1000, 1), at(1001, 33000))).toEqual([400, 1500, 32000]);
  expect(among(at(0, 1), at(0, 1))).toEqual([400, 1500, 32000]);
});
