import type { Memory } from "../../protocol/memory.ts";
import type { Check } from "../../protocol/operations.ts";
import { attempt } from "../../protocol/reply.ts";
import type { Machine } from "../machine/machine.ts";
import { runScript } from "../machine/script.ts";
import { checkOf } from "./check.ts";

/** A session costs tmux a few descriptors, and a terminal on screen a few more. */
const WANTED_DESCRIPTORS = 4096;

export async function checkDescriptors(machine: Machine): Promise<Check> {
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

export function checkPtys({ ptys }: Memory): Check[] {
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
