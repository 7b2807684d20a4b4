import { formatBytes, plural } from "../../protocol/format.ts";
import type { Memory } from "../../protocol/memory.ts";
import type { Check } from "../../protocol/operations/machines.ts";
import { SOCKETS } from "../../protocol/places.ts";
import { attempt } from "../../protocol/reply.ts";
import type { Machine } from "../machine/machine.ts";
import { Tmux } from "../machine/tmux/tmux.ts";
import { runScript } from "../support/programs.ts";
import { checkOf } from "./check.ts";

/** Whether sessions can be started and measured on a machine. It needs no database. */
export async function checkMachine(machine: Machine): Promise<Check[]> {
  const [version, { listings, memory, table }] = await Promise.all([
    attempt(() => new Tmux(machine).version()),
    machine.snapshot({ memory: "cheap", ports: false, knownPids: [] }),
  ]);
  const sockets = SOCKETS.map((socket) =>
    checkOf(
      `socket ${socket}`,
      listings[socket],
      ({ serverPid, sessions }) =>
        serverPid ? `${plural(sessions.length, "session")}, server ${serverPid}` : "no server",
      `See what "tmux -L ${socket} ls" says. A stopped server goes on after "kill -CONT" with its pid.`,
    ),
  );
  return [
    checkOf("tmux", version, ({ text }) => text, "Install tmux 3.1 or later with your package manager."),
    ...(version.ok ? sockets : []),
    checkOf(
      "processes",
      table,
      () => "the process table can be read",
      "On Linux /proc must be mounted; elsewhere ps must run.",
    ),
    checkOf(
      "memory",
      memory,
      (read) =>
        `${formatBytes(read.memory.availableBytes)} of ${formatBytes(read.memory.totalBytes)} available`,
      "On Linux /proc/meminfo must be readable; on macOS vm_stat and sysctl must run.",
    ),
    await checkDescriptors(machine),
    ...(memory.ok ? checkPtys(memory.memory) : []),
  ];
}

/** A session costs tmux a few descriptors, and a terminal on screen a few more. */
const WANTED_DESCRIPTORS = 4096;

async function checkDescriptors(machine: Machine): Promise<Check> {
  const read = await attempt(async () => ({ limit: (await runScript(machine, "ulimit -H -n")).trim() }));
  const check = checkOf(
    "open files",
    read,
    ({ limit }) => `up to ${limit} a process`,
    "/bin/sh must be able to run.",
  );
  return read.ok && Number(read.limit) < WANTED_DESCRIPTORS
    ? {
        ...check,
        status: "warning",
        remedy: `tmux hangs when they run out. Raise the hard limit (ulimit -H -n) to ${WANTED_DESCRIPTORS} or more.`,
      }
    : check;
}

function checkPtys({ ptys }: Memory): Check[] {
  if (!ptys) return [];
  const status = ptys.used >= ptys.limit ? "broken" : ptys.used > 0.8 * ptys.limit ? "warning" : "ok";
  const remedy = "End or sleep sessions, or raise kernel.pty.max (on macOS, kern.tty.ptmx_max) with sysctl.";
  return [
    {
      name: "ptys",
      status,
      detail: `${ptys.used} of ${ptys.limit} in use`,
      remedy: status === "ok" ? null : remedy,
    },
  ];
}
