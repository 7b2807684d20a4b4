import { formatBytes, plural } from "../../protocol/format.ts";
import type { Check } from "../../protocol/operations.ts";
import { SOCKETS } from "../../protocol/places.ts";
import { attempt } from "../../protocol/reply.ts";
import type { Machine } from "../machine/machine.ts";
import { Tmux } from "../tmux/tmux.ts";
import { checkOf } from "./check.ts";
import { checkDescriptors, checkPtys } from "./limit-checks.ts";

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
