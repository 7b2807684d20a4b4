import { indexBy } from "../../../protocol/collections.ts";
import type { Memory } from "../../../protocol/memory.ts";
import { attempt } from "../../../protocol/reply.ts";
import { quote } from "../../support/quote.ts";
import { parseDarwinMemory, parsePs, parseTop, SYSCTL_KEYS } from "../darwin/parse.ts";
import { PsPlatform, SLOW_TOOL_TIMEOUT_MS } from "../darwin/ps-platform.ts";
import {
  ANY_BOOT,
  addMarkers,
  BOOT_ARGV,
  filesOf,
  LISTENING,
  lsofArgv,
  psArgv,
  psTable,
  TOP_ARGV,
} from "../darwin/tools.ts";
import type { Front, Machine } from "../machine.ts";
import type { Leads } from "../relevance.ts";
import { outputOf } from "../run-program.ts";
import type { ProcessRow, SnapshotRequest } from "../snapshot.ts";
import type { Probe, RemoteSystem } from "./system.ts";

const PLAIN_OUTPUT = "export LC_ALL=C TZ=UTC";
const tool = (...argv: string[]) => `${PLAIN_OUTPUT}; ${quote(...argv)}`;

const macMemory: Probe<Memory, "vmStat" | "sysctl" | "devices"> = {
  sections: {
    vmStat: tool("vm_stat"),
    sysctl: tool("sysctl", "-i", ...SYSCTL_KEYS),
    devices: tool("ls", "/dev"),
  },
  read: ({ vmStat, sysctl, devices }) =>
    parseDarwinMemory(outputOf("vm_stat", vmStat), outputOf("sysctl", sysctl), devices.stdout),
};

const noMemory: Probe<Memory> = {
  sections: {},
  read() {
    throw new Error("Free memory can be read on Linux and macOS only.");
  },
};

/** `lstart` as `ps` prints it, with single spaces. */
function startWord(start: number): string {
  const [weekday, day, month, year, time] = new Date(start * 1000).toUTCString().split(/,? /);
  return `${weekday} ${month} ${Number(day)} ${time} ${year}`;
}

/** A Mac over SSH, through its own tools. Any other system that has no `/proc` gets what `ps` alone gives. */
export function remotePs(machine: Machine, isMac: boolean): RemoteSystem {
  const platform = new PsPlatform(machine, isMac);
  const printBoot = isMac ? quote(...BOOT_ARGV) : `echo ${ANY_BOOT}`;

  const table = ({
    memory,
    ports,
  }: SnapshotRequest): Probe<ProcessRow[], "boot" | "ps" | "environments" | "top" | "lsof", Leads> => ({
    sections: {
      boot: printBoot,
      ps: tool(...psArgv("-A")),
      environments: isMac ? tool(...psArgv("-E", "-A")) : ":",
      top: isMac && memory === "exact" ? tool(...TOP_ARGV) : ":",
      lsof: ports ? tool(...lsofArgv(...LISTENING)) : ":",
    },
    async read({ boot, ps, environments, top, lsof }, leads) {
      const rows = parsePs(outputOf("ps", ps));
      if (rows.length === 0) throw new Error("ps listed no processes.");
      addMarkers(rows, parsePs(outputOf("ps", environments)));
      const listeners = await attempt(() => ({ files: ports ? filesOf(lsof) : null }));
      const readings = {
        boot: outputOf("sysctl", boot).trim(),
        table: rows,
        footprints: isMac && memory === "exact" ? parseTop(outputOf("top", top)) : null,
        listeners: listeners.ok ? listeners.files : null,
      };
      return psTable(readings, leads);
    },
  });

  // `ps -p` fails when it finds nothing, so pid 1 is always asked for: then a failure is a real one.
  const fronts = (pids: number[]): Probe<Map<number, Front>, "ps"> => ({
    sections: { ps: tool(...psArgv("-p", [1, ...pids].join(","))) },
    read: ({ ps }) => indexBy(parsePs(outputOf("ps", ps)), ({ pid }) => pid),
  });

  return {
    sweepTimeoutMs: SLOW_TOOL_TIMEOUT_MS,
    memory: isMac ? macMemory : noMemory,
    table,
    fronts,
    listeningPaths: isMac ? quote(...lsofArgv("-a", "-U", "-c", "tmux")) : ":",
    sameProcess: `${PLAIN_OUTPUT}; set -f; boot=$(${printBoot}) || exit
same() {
  [ "$2" = "$boot" ] || return 1
  rows=$(ps -o pid= -o stat= -o lstart= -p "1,$1") || return 2
  start=$3; set -- $(echo "$rows" | grep "^ *$1 ")
  case $2 in Z*) return 1;; esac
  [ "$3 $4 $5 $6 $7" = "$start" ]
}`,
    startWord,
    identify: (pids) => platform.identify(pids),
    inspect: (pids, variables) => platform.inspect(pids, variables),
    commandLines: () => platform.commandLines(),
    hiddenServer: (socketPath) => platform.hiddenServer(socketPath),
  };
}
