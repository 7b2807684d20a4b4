import type { Memory } from "../../../protocol/memory.ts";
import { outputOf, quote } from "../../support/programs.ts";
import { kernelCommandsArgv } from "../darwin/kernel-commands.ts";
import { parseDarwinMemory, parsePs, SYSCTL_KEYS } from "../darwin/parse.ts";
import { PsPlatform, SLOW_TOOL_TIMEOUT_MS } from "../darwin/ps-platform.ts";
import {
  ANY_BOOT,
  BOOT_ARGV,
  filesOf,
  LISTENING,
  lsofArgv,
  onlyPids,
  PLAIN_OUTPUT,
  psArgv,
  TOP_ARGV,
} from "../darwin/tools.ts";
import type { Machine, ProcessState } from "../machine.ts";
import { MARKER_VARIABLES } from "../markers.ts";
import type { StartingPoints } from "../relevance.ts";
import type { ProcessRow, SnapshotRequest } from "../snapshot.ts";
import type { Probe, RemoteSystem } from "./system.ts";

const PLAIN = `export ${PLAIN_OUTPUT.join(" ")}`;
const tool = (...argv: string[]) => `${PLAIN}; ${quote(...argv)}`;

/** The inode of the folder that holds tmux's sockets, and when a file last came or went there. */
const FOLDER_VERSION = `stat -f '%i %Fc' "\${TMUX_TMPDIR:-/tmp}/tmux-$(id -u)"`;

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

  const table = (
    depth: SnapshotRequest,
  ): Probe<ProcessRow[], "boot" | "ps" | "commands" | "top" | "lsof", StartingPoints> => ({
    sections: {
      boot: printBoot,
      ps: tool(...psArgv(isMac, "-A")),
      commands: isMac
        ? `pids=$(ps -A -o pid=) || exit; ${tool(...kernelCommandsArgv(MARKER_VARIABLES))} $pids`
        : ":",
      top: isMac && depth.memory !== "cheap" ? tool(...TOP_ARGV) : ":",
      lsof: depth.ports ? tool(...lsofArgv(...LISTENING)) : ":",
    },
    read: ({ boot, ps, commands, top, lsof }, startingPoints) =>
      platform.tableFrom(depth, startingPoints, {
        boot: async () => outputOf("sysctl", boot).trim(),
        ps: async () => parsePs(outputOf("ps", ps)),
        commands: async () => outputOf("osascript", commands),
        top: async () => outputOf("top", top),
        listeners: async () => filesOf(lsof),
      }),
  });

  const processStates = (pids: number[]): Probe<Map<number, ProcessState>, "ps"> => ({
    sections: { ps: tool(...psArgv(isMac, ...onlyPids(isMac, pids))) },
    read: ({ ps }) => platform.statesOf(parsePs(outputOf("ps", ps))),
  });

  return {
    sweepTimeoutMs: SLOW_TOOL_TIMEOUT_MS,
    memory: isMac ? macMemory : noMemory,
    table,
    processStates,
    socketClue: isMac ? FOLDER_VERSION : ":",
    sameProcess: `${PLAIN}; set -f; boot=$(${printBoot}) || exit
same() {
  [ "$2" = "$boot" ] || return 1
  rows=$(ps -o pid= -o stat= -o lstart= ${onlyPids(isMac, ["$1"]).join(" ")}) || return 2
  start=$3; set -- $(echo "$rows" | grep "^ *$1 ")
  case $2 in Z*) return 1;; esac
  [ "$3 $4 $5 $6 $7" = "$start" ]
}`,
    startWord,
    identify: (pids) => platform.identify(pids),
    inspect: (pids, variables) => platform.inspect(pids, variables),
    efforts: (pids) => platform.efforts(pids),
    sockets: (pids) => platform.sockets(pids),
    commandLines: () => platform.commandLines(),
    hiddenServer: (socketPath, clue) => platform.hiddenServer(socketPath, clue.trim() || null),
  };
}
