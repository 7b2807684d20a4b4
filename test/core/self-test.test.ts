import { expect } from "vitest";
import { LocalMachine } from "../../src/core/machine/local.ts";
import type { Machine } from "../../src/core/machine/machine.ts";
import type { ProcessRow } from "../../src/core/machine/snapshot.ts";
import { startSupervisor } from "../../src/core/supervisor/reach.ts";
import { selfTest } from "../../src/core/supervisor/self-test.ts";
import { test } from "../support/fixture.ts";
import { installMacTools } from "../support/mac-tools.ts";
import { onPath } from "../support/on-path.ts";
import { describeWith } from "../support/programs.ts";
import { isRunning, type Sandbox } from "../support/sandbox.ts";
import {
  CHECKS,
  detailOf,
  expectNothingPrivate,
  named,
  PATIENT_SECONDS,
  SLOW,
  watchStages,
} from "../support/self-tests.ts";

type Fault = (machine: Machine) => void;

/** Runs a self-test on a machine that has been tampered with. Whatever fails, nothing may stay or be named. */
async function selfTestWith(
  box: Sandbox,
  fault: Fault,
  { limitMs = PATIENT_SECONDS * 1000, system }: { limitMs?: number; system?: NodeJS.Platform } = {},
) {
  const stages = watchStages(box);
  const local = new LocalMachine(box.env, system);
  const confine = local.confinedTo.bind(local);
  local.confinedTo = (folder) => {
    const confined = confine(folder);
    fault(confined);
    return confined;
  };
  const checks = await selfTest(startSupervisor, { local, limitMs }).finally(() => local.dispose());
  expect(await stages.leftovers()).toEqual([]);
  expectNothingPrivate(checks);
  return checks;
}

const altering =
  <Name extends "snapshot" | "memory" | "inspect">(
    name: Name,
    alter: (result: Awaited<ReturnType<Machine[Name]>>) => void,
  ): Fault =>
  (machine) => {
    const honest = machine[name].bind(machine);
    machine[name] = async (...words) => {
      const result = await honest(...words);
      alter(result);
      return result;
    };
  };

const inTable = (alter: (rows: ProcessRow[]) => ProcessRow[]) =>
  altering("snapshot", ({ table }) => table.ok && Object.assign(table, { rows: alter(table.rows) }));
const inRows = (alter: (row: ProcessRow) => Partial<ProcessRow>) =>
  inTable((rows) => rows.map((row) => ({ ...row, ...alter(row) })));
const isJob = ({ argv }: ProcessRow) => /self-test-\w+\/job$/.test(argv.at(-1) ?? "");
const together =
  (...faults: Fault[]): Fault =>
  (machine) => {
    for (const fault of faults) fault(machine);
  };

/** Gives those rows the markers of the session that is about to be ended. */
const claimedByDoomed = (isMistaken: (row: ProcessRow) => boolean): Fault => {
  let markers = null;
  return inTable((rows) => {
    markers ??= rows.findLast(({ argv }) => argv.at(-1) === "doomed")?.markers;
    return rows.map((row) =>
      markers && isMistaken(row) ? { ...row, markers, parentPid: 1, leaderPid: null } : row,
    );
  });
};

describeWith(["tmux"], "the self-test, with a reader made wrong", () => {
  test("fails each check whose own reader is wrong, and no other", SLOW, async ({ box }) => {
    const checks = await selfTestWith(
      box,
      together(
        altering("memory", (memory) => Object.assign(memory, { availableBytes: memory.availableBytes / 2 })),
        inRows(({ memoryBytes }) => ({ memoryBytes: memoryBytes * 1.25, ports: [] })),
        inRows(({ argv }) => ({
          argv: argv.flatMap((word) => (word.startsWith("{") ? word.split(/ +/) : word)),
        })),
        inTable((rows) => rows.filter((row) => !isJob(row))),
      ),
    );
    expect(named(checks, "broken")).toEqual([
      "machine memory",
      "session memory",
      "port",
      "wake",
      "escaped job",
    ]);
    expect(named(checks, "warning")).toEqual(["bystander"]);
    expect(detailOf(checks, "session memory")).toMatch(/holds 128 MB\. Moorage reads 16\d MB/);
    expect(detailOf(checks, "wake")).toContain("It woke with the arguments");
  });

  test("fails a wake in another folder, and an ending that takes a bystander", SLOW, async ({ box }) => {
    const inHome = altering("inspect", (all) => {
      for (const { variables } of all) variables.PWD = variables.HOME;
    });
    const checks = await selfTestWith(box, together(inHome, claimedByDoomed(isJob)));
    expect(named(checks, "broken")).toEqual(["wake", "bystander"]);
    expect(detailOf(checks, "wake")).toBe(
      "It woke in <test folder>, not in <test folder>/dossier d'été à Zürich.",
    );
  });

  test("fails an agent that is not seen, and a Ctrl+Z that never arrives", SLOW, async ({ box }) => {
    const swallowing: Fault = (machine) => {
      const open = machine.openPty.bind(machine);
      machine.openPty = async (...words) => {
        const pty = await open(...words);
        const write = pty.write.bind(pty);
        return Object.assign(pty, { write: (data: string) => write(data.replaceAll("\x1a", "")) });
      };
    };
    const nameless = inRows(({ argv }) => ({
      argv: argv.map((word) => word.replace(/claude(\.cjs)?$/, "other")),
    }));
    const checks = await selfTestWith(box, together(swallowing, nameless), { limitMs: 90_000 });
    expect(named(checks, "broken")).toEqual(["agent", "Ctrl+Z"]);
    expect(named(checks, "warning")).toEqual(["terminal", "turns", "sleep", "wake"]);
    expect(detailOf(checks, "Ctrl+Z")).toBe("The first Ctrl+Z did not suspend the agent.");
  });

  test("sends no signal to a process outside the test that is taken for a member", SLOW, async ({ box }) => {
    const { pid } = box.spawn("sleep", ["600"]);
    const seeingIt: Fault = (machine) => {
      const snapshot = machine.snapshot.bind(machine);
      machine.snapshot = (request) => snapshot({ ...request, knownPids: [...request.knownPids, pid] });
    };
    const checks = await selfTestWith(
      box,
      together(
        seeingIt,
        claimedByDoomed((row) => row.pid === pid),
      ),
    );
    expect(named(checks, "broken")).toEqual(["signals"]);
    expect(detailOf(checks, "signals")).toContain(`pid ${pid}, outside the test`);
    expect(isRunning(pid)).toBe(true);
  });

  test("stops at its time limit when a reader hangs", SLOW, async ({ box }) => {
    const hanging: Fault = (machine) => Object.assign(machine, { inspect: () => new Promise(() => {}) });
    // Long enough for a busy machine to get as far as that reader.
    const checks = await selfTestWith(box, hanging, { limitMs: 20_000 });
    expect(checks.filter(({ status }) => status === "broken")).toMatchObject([
      { detail: expect.stringContaining("The self-test was not over within 20 s.") },
    ]);
    expect(named(checks, "warning")).toContain("escaped job");
  });
});

describeWith(["tmux"], "the self-test, through the readers of a Mac", () => {
  test.skipIf(process.platform !== "linux")("passes all that needs no real Mac", SLOW, async ({ box }) => {
    installMacTools(box);
    box.program("uname", `[ "$1" != -s ] || exec echo Darwin; exec ${onPath("uname")} "$@"`);
    box.program("lsof", `exec ${onPath("lsof")} "$@"`);
    box.program(
      "top",
      `echo 'PID    MEM'; ${onPath("ps")} -A -o pid= -o rss= | awk '{ print $1, ($2 > 9999 ? int($2 / 1024) "M" : $2 "K") }'`,
    );
    box.program(
      "sysctl",
      `case "$*" in *bootsession*) echo BOOT;; "-n hw.memsize") echo 8589934592;; *) echo "hw.memsize: 8589934592";; esac`,
    );
    const checks = await selfTestWith(box, () => {}, { system: "darwin" });
    // A process's exact arguments are something that only a Mac's own kernel can give to these readers.
    expect(named(checks, "ok")).toEqual(expect.arrayContaining(CHECKS.filter((name) => name !== "wake")));
    expect(detailOf(checks, "machine memory")).toContain("vm_stat says 7.0 GB of 8.0 GB");
    expect(detailOf(checks, "session memory")).toContain("top says");
  });
});
