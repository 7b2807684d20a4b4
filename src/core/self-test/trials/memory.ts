import { formatBytes } from "../../../protocol/format.ts";
import { type Report, Untried } from "../report.ts";
import { demand, type Scene } from "../scene.ts";
import { HELD_BYTES } from "../stand-ins.ts";
import { machineMemoryOf, memoryOf, statesOf } from "../witness.ts";

const MB = 1024 * 1024;
/** The program's own code, which `ps` counts and Moorage does not. */
const PROCESS_SLACK = 12 * MB;
/** The shells around it. */
const SESSION_SLACK = 24 * MB;
/** Other programs take and give memory between two readings. */
const AVAILABLE_SLACK = 0.02;
const READINGS = 3;

const isWithin = (value: number, low: number, high: number) => value >= low && value <= high;

/** Moorage's reading lies between two of the system's. */
async function compareMachine(scene: Scene): Promise<{ agrees: boolean; detail: string }> {
  const before = await machineMemoryOf(scene.machine);
  const { memory, reason } = await scene.call("machine.memory", { machine: scene.machine.id });
  const after = await machineMemoryOf(scene.machine);
  demand(memory, `Moorage could not read it. ${reason}`);

  const slack = AVAILABLE_SLACK * after.totalBytes;
  const available = [before.availableBytes, after.availableBytes];
  const totals = memory.limited ? after.limits : [after.totalBytes];
  const agrees =
    totals.some((total) => Math.abs(total - memory.totalBytes) <= MB) &&
    // The system's tools know nothing of what a container has left.
    isWithin(
      memory.availableBytes,
      memory.limited ? 0 : Math.min(...available) - slack,
      Math.max(...available) + slack,
    );
  const figures = (read: { availableBytes: number; totalBytes: number }) =>
    `${formatBytes(read.availableBytes)} of ${formatBytes(read.totalBytes)}`;
  const limit = memory.limited ? " within a cgroup's limit" : "";
  return {
    agrees,
    detail: `Moorage reads ${figures(memory)} available${limit}; ${after.tool} says ${figures(after)}.`,
  };
}

async function machineMemory(scene: Scene): Promise<[string]> {
  for (let reading = 1; ; reading++) {
    const { agrees, detail } = await compareMachine(scene);
    if (agrees) return [detail];
    demand(reading < READINGS, detail);
  }
}

async function sessionMemory(scene: Scene): Promise<[string]> {
  const nodeId = await scene.start(["/bin/sh", scene.path("hold")]);
  const pid = await scene.numberIn("held", "The stand-in does not hold its memory");
  const session = await scene.measure(nodeId);
  const [system, states] = await Promise.all([memoryOf(scene.machine, pid), statesOf(scene.machine, [pid])]);
  const holder = session.processes?.find((each) => each.pid === pid);
  demand(holder, "Moorage does not count the process that holds the memory as the session's.");
  demand(
    holder.memoryBytes !== null && session.memoryBytes !== null,
    "Moorage could not measure the session.",
  );
  demand(
    holder.parentPid === states.get(pid)?.parentPid,
    "Moorage and ps name different parents of a process.",
  );

  const detail = `A process holds ${formatBytes(HELD_BYTES)}. Moorage reads ${formatBytes(holder.memoryBytes)}, and ${formatBytes(session.memoryBytes)} for its session; ${system.tool} says ${formatBytes(system.bytes)}.`;
  demand(
    Math.abs(holder.memoryBytes - system.bytes) <= PROCESS_SLACK &&
      isWithin(session.memoryBytes + (session.swapBytes ?? 0), HELD_BYTES - MB, HELD_BYTES + SESSION_SLACK),
    detail,
  );
  return [detail];
}

async function port(scene: Scene): Promise<[string]> {
  const { perl, folder } = scene.stage;
  if (!perl) throw new Untried("Not tried, since there is no perl to listen on one.");
  const nodeId = await scene.start([perl, scene.path("listen"), folder]);
  const opened = await scene.numberIn("port", "The stand-in does not listen");
  const { ports } = await scene.measure(nodeId);
  const detail = `A session listens on port ${opened}; Moorage shows ${ports?.join(", ") || "none"}.`;
  demand(ports?.join() === String(opened), detail);
  return [detail];
}

export async function tryMemory(scene: Scene, report: Report): Promise<void> {
  await report.check("machine memory", () => machineMemory(scene));
  await report.check("session memory", () => sessionMemory(scene));
  await report.check("port", () => port(scene));
}
