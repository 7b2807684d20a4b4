import fc from "fast-check";
import { expect, test } from "vitest";
import {
  parseDarwinMemory,
  parseLsof,
  parsePs,
  parsePsEnvironment,
  parseTop,
  portsAmong,
} from "../../../src/core/machine/darwin/parse.ts";
import { applyCgroup } from "../../../src/core/machine/linux/memory.ts";
import {
  parseCmdline,
  parseEnviron,
  parseListeners,
  parseMeminfo,
  parseStat,
  parseStrain,
  parseUnixListeners,
  parseUsage,
} from "../../../src/core/machine/linux/parse.ts";
import { parsePidCounter } from "../../../src/core/machine/linux/pid-counter.ts";
import { parseMarkers } from "../../../src/core/machine/markers.ts";
import { anyText, damaged, expectSound, runs } from "./fuzz.ts";

const stat = (name: string) => `77 (${name}) S 5 77 70 34816 77 0 0 0 0 0 7 3 0 0 20 0 1 0 4242 0 0\n`;
const ps = (command: string) =>
  `  810   700   810   810 ttys003  S+   40960 1-02:03:04.50 Tue Aug 11 01:02:03 2026     ${command}\n`;
const STATUS = "Name:\tx\nVmRSS:\t 9000 kB\nRssAnon:\t 6000 kB\nRssShmem:\t 10 kB\nVmPTE:\t 50 kB\n";
const MEMINFO = "MemTotal: 4096 kB\nMemAvailable: 1024 kB\nSwapTotal: 64 kB\nSwapFree: 8 kB\n";
const VM_STAT =
  "(page size of 4096 bytes)\nPages wired down: 20.\nPages purgeable: 3.\nAnonymous pages: 400.\nPages occupied by compressor: 5.\n";
const SYSCTL =
  "hw.memsize: 8388608\nvm.swapusage: total = 2.00M  used = 0,50M\nkern.memorystatus_vm_pressure_level: 1\nkern.tty.ptmx_max: 511\n";
const CGROUP = { limit: "1048576\n", usage: "524288\n", stat: "active_file 4096\ninactive_file 8192\n" };

test.for<[string, (text: string) => unknown, string]>([
  ["stat", parseStat, stat("a) b")],
  ["status", (text) => parseUsage(text, ""), STATUS],
  ["smaps_rollup", (text) => parseUsage(STATUS, text), "Pss_Anon: 20 kB\nPss_Shmem: 1 kB\nSwapPss: 4 kB\n"],
  ["meminfo", parseMeminfo, MEMINFO],
  ["pressure", (text) => parseStrain(text, "3", "4096"), "full avg10=0.00 avg60=12.50 total=9\n"],
  ["pty counts", (text) => parseStrain("", text, text), "4096\n"],
  ["net/tcp", parseListeners, "   0: 0100007F:1F90 00000000:0000 0A 0:0 00:0 0  0  0 5150 1\n"],
  ["cgroup usage", (usage) => applyCgroup(parseMeminfo(MEMINFO), { ...CGROUP, usage }), CGROUP.usage],
  ["cgroup stat", (stat) => applyCgroup(parseMeminfo(MEMINFO), { ...CGROUP, stat }), CGROUP.stat],
  ["loadavg", (text) => parsePidCounter(text, "processes 900\n", "32768"), "0.1 0.2 0.3 1/200 4321\n"],
  ["environ", (text) => parseMarkers(parseEnviron(text)), "MOORAGE_RUN=r\0TMUX=/tmp/s,12,3\0TMUX_PANE=%4\0"],
  ["vm_stat", (text) => parseDarwinMemory(text, SYSCTL), VM_STAT],
  ["sysctl", (text) => parseDarwinMemory(VM_STAT, text, "ttys001\n"), SYSCTL],
  ["top", parseTop, "PID    MEM\n1      512B\n20*    96K+\n"],
  ["ps", parsePs, ps("node agent.js")],
  ["lsof", (text) => [...parseLsof(text)].map(([pid, names]) => [pid, portsAmong(names)]), "p5\nn*:8080\n"],
])("damaged %s is refused or read soundly", ([, parse, sample]) => expectSound(parse, sample));

test("no name changes what else stat says of a process", () => {
  fc.assert(
    fc.property(anyText, (name) => {
      expect(parseStat(stat(name))).toEqual({ ...parseStat(stat("plain")), name });
    }),
    runs(500),
  );
});

test("a stat that is cut short is refused, and never gives another identity", () => {
  const whole = stat("a) b");
  for (let length = 0; length <= whole.indexOf("4242") + 4; length++)
    expect(() => parseStat(whole.slice(0, length)), whole.slice(0, length)).toThrow("understood");
});

test("no command changes what else ps says of a process", () => {
  const [{ name, argv, ...plain }] = parsePs(ps("plain"));
  fc.assert(
    fc.property(anyText, (command) => {
      expect(parsePs(ps(command.replaceAll("\n", "\\012")))).toMatchObject([plain]);
    }),
    runs(500),
  );
});

test("arguments and variables come back as they were, and no value passes for a variable", () => {
  const forged = damaged(" MOORAGE_RUN=forged TMUX=/s,1,2").map((text) => text.replaceAll("\0", ""));
  fc.assert(
    fc.property(fc.array(anyText), anyText, forged, (words, value, forgery) => {
      const argv = [...words, "last"];
      expect(parseCmdline(`${argv.join("\0")}\0`)).toEqual(argv);
      const variable = parseEnviron(`A=${forgery}\0B=${value}\0`);
      expect([variable("B"), parseMarkers(variable)]).toEqual([value, null]);

      const shown = `grep ${forgery}`.split(" ").filter(Boolean);
      expect(parseMarkers(parsePsEnvironment([...shown, "HOME=/a"], shown))).toBeNull();
    }),
    runs(500),
  );
});

test("only the socket with that very path is found among the listeners", () => {
  const line = (inode: number, path: string) => `0: 00000002 00000000 00010000 0001 01 ${inode} ${path}\n`;
  const anyName = anyText.filter((text) => !text.includes("\n"));
  fc.assert(
    fc.property(anyName, anyName, (name, more) => {
      const table = line(1, `/tmp/${name}${more}x`) + line(2, `/tmp/${name}`) + line(3, `/x/tmp/${name}`);
      expect(parseUnixListeners(table, `/tmp/${name}`)).toEqual(["2"]);
    }),
    runs(500),
  );
});
