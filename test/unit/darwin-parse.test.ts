import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parseKernelCommands } from "../../src/core/machine/darwin/kernel-commands.ts";
import {
  parseDarwinMemory,
  parseLsof,
  parsePs,
  parsePsEnvironment,
  parseSwapUsage,
  parseTop,
  parseVmStat,
  portsAmong,
} from "../../src/core/machine/darwin/parse.ts";
import { parseMarkers } from "../../src/core/machine/markers.ts";
import { describeWithShared } from "../support/programs.ts";
import { MB } from "../support/sandbox.ts";

const parsePsMarkers = (line, argv) => parseMarkers(parsePsEnvironment(line, argv));

const VM_STAT = `Mach Virtual Memory Statistics: (page size of 16384 bytes)
Pages free:                       10.
Pages wired down:                200.
Pages purgeable:                  30.
Anonymous pages:                4000.
Pages stored in compressor:     9999.
Pages occupied by compressor:    500.
`;

test("used memory comes from four counts and the header's page size", () => {
  expect(
    parseDarwinMemory(
      VM_STAT,
      "hw.memsize: 1073741824\nvm.swapusage: total = 2,00M  used = 0,50M  free = 1,50M\n",
    ),
  ).toEqual({
    totalBytes: 1024 * MB,
    availableBytes: 1024 * MB - 4670 * 16384,
    swap: { totalBytes: 2 * MB, usedBytes: MB / 2 },
    limited: false,
    kernelPressure: null,
    compressedAwayBytes: 9499 * 16384,
  });
});

test.for(["page size", "Anonymous", "purgeable", "wired", "occupied"])(
  "without the %s line there is no reading",
  (word) => {
    expect(() => parseVmStat(VM_STAT.replace(new RegExp(`^.*${word}.*$`, "m"), ""))).toThrow(/does not give/);
  },
);

test("top's units and marks", () => {
  const table = parseTop(
    "Processes: 5 total\n\nPID    MEM   \n1      512B  \n20*    96K+  \n300-   9999M-\n4000   10G   \n5      N/A\n",
  );
  expect([...table]).toEqual([
    [1, 512],
    [20, 96 * 1024],
    [300, 9999 * MB],
    [4000, 10240 * MB],
  ]);
  expect(() => parseTop("")).toThrow("no table");
});

test("ps gives leaders, the front group and start times, and leaves zombies out", () => {
  const rows = parsePs(
    [
      "  700   650   700   810 16/3     Ss    2048   0:00.25 Mon Aug  3 19:26:10 2026     -zsh",
      "  810   700   810   810 16/3     T+   40960  61:02.50 Tue Aug 11 01:02:03 2026     node /opt/my tools/agent.js",
      "  811   810   810     0 ??       Z        0   0:00.00 Tue Aug 11 01:02:04 2026     <defunct>",
    ].join("\n"),
  );
  expect(rows).toMatchObject([
    {
      pid: 700,
      name: "zsh",
      leaderPid: 700,
      frontGroupId: 810,
      device: "16/3",
      rssBytes: 2 * MB,
      startedAt: Date.UTC(2026, 7, 3, 19, 26, 10),
    },
    { pid: 810, parentPid: 700, leaderPid: null, stopped: true, cpuMs: 3_662_500 },
  ]);
  expect(() =>
    parsePs("  700   650   700   810 16/3     Ss  2048  0:00.25 Mon  3 Aug 19:26:10 2026  -zsh"),
  ).toThrow();
});

test("markers are read from the environment, never from the arguments", () => {
  const argv = ["grep", "MOORAGE_RUN=abc"];
  expect(parsePsMarkers([...argv, "HOME=/Users/a"], argv)).toBeNull();
  expect(
    parsePsMarkers([...argv, "TMUX=/tmp/my", "dir/node-terminal,12,3", "TMUX_PANE=%4"], argv),
  ).toMatchObject({
    run: null,
    tmux: { socketPath: "/tmp/my dir/node-terminal", serverPid: 12, sessionId: "$3", paneId: "%4" },
  });
});

test.for([
  ["/bin/node", ["agent", ""], ["agent"], undefined],
  ["/bin/node", ["agent", "", ""], ["agent"], "overwritten"],
  ["/bin/agent", ["agent", ""], ["agent"], "overwritten"],
  ["/bin/agent", ["agent", "", "-y"], ["agent", "", "-y"], undefined],
])("the kernel's %s with %j is %j, in doubt as %s", ([path, argv, expected, doubt]) => {
  const command = parseKernelCommands(JSON.stringify([{ pid: 5, path, argv, environment: [] }])).get(5);
  expect([command.argv, command.argvDoubt]).toEqual([expected, doubt]);
});

test("lsof gives each port once", () => {
  expect(portsAmong(parseLsof("p5\nf3\nn*:8080\nf4\nn[::1]:8080\nf5\nn127.0.0.1:80\n").get(5))).toEqual([
    80, 8080,
  ]);
});

describeWithShared("captures/macos", "output captured on real Macs", (captures) => {
  const capture = (name: string) => readFileSync(join(captures, `${name}.txt`), "utf8");
  const total = (table: Map<number, number>) => [...table.values()].reduce((a, b) => a + b) / MB;

  test("vm_stat", () => {
    expect(parseVmStat(capture("vm_stat-16384"))).toBe(22176759808);
    expect(parseVmStat(capture("vm_stat-4096"))).toBe(12532752384);
    expect(() => parseVmStat(capture("vm_stat-old-no-anonymous"))).toThrow();
  });

  test("top", () => {
    const [first, second] = [parseTop(capture("top-l1")), parseTop(capture("top-l2"))];
    expect([first.size, total(first), first.get(70062), first.get(51255)]).toEqual([
      10,
      12009,
      4311744512,
      474 * MB,
    ]);
    expect([total(second), second.get(12487)]).toEqual([12007, 1175 * MB]);
  });

  test("ps in another form is a failure, not an empty list", () => {
    expect(() => parsePs(capture("ps-lstart-day-first"))).toThrow();
    expect(() => parsePs(capture("ps-axu"))).toThrow();
  });

  test("lsof and sysctl", () => {
    const ports = Object.fromEntries(
      [...parseLsof(capture("lsof-F-listen"))].map(([pid, names]) => [pid, portsAmong(names)]),
    );
    expect(ports).toEqual({
      652: [63951],
      683: [5000, 7000],
      835: [6379],
      41727: [3000],
      64671: [4010],
      64734: [3010],
      68761: [3001],
    });
    expect(parseSwapUsage(capture("sysctl-n-swapusage"))).toEqual({
      totalBytes: 21474836480,
      usedBytes: 20238041088,
    });
    expect(parseDarwinMemory(VM_STAT, capture("sysctl-keys"))).toMatchObject({
      totalBytes: 17179869184,
      swap: { usedBytes: 2635595776 },
    });
  });
});
