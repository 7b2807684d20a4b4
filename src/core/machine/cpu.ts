import { setTimeout as delay } from "node:timers/promises";
import { indexBy } from "../../protocol/collections.ts";
import { identityKey } from "../../protocol/identity.ts";
import type { ProcessIdentity } from "../../protocol/names.ts";
import type { Machine } from "../machine/machine.ts";

/** Long enough that one clock tick is 2%. */
const WINDOW_MS = 500;

/** Always two fresh samples, so that the figure does not depend on when the last one was asked for. */
export async function measureCpu(
  machine: Machine,
  processes: ProcessIdentity[],
): Promise<{ pid: number; percent: number }[]> {
  if (processes.length === 0) return [];
  const sample = async () => {
    const running = await machine.identify(processes.map(({ pid }) => pid));
    return { at: performance.now(), byKey: indexBy(running, identityKey) };
  };
  const first = await sample();
  await delay(WINDOW_MS);
  const second = await sample();
  return processes.flatMap((process) => {
    const [before, after] = [first, second].map(({ byKey }) => byKey.get(identityKey(process)));
    if (!before || !after) return [];
    return {
      pid: process.pid,
      percent: Math.round((100 * (after.cpuMs - before.cpuMs)) / (second.at - first.at)),
    };
  });
}
