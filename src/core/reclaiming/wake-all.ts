import { groupBy } from "../../protocol/collections.ts";
import { attempt } from "../../protocol/reply.ts";
import { confirmResumed, wakeNode } from "../lifecycle/wake.ts";
import { hasRoomFor } from "../policy/pressure.ts";
import type { StoredNode } from "../store/layout.ts";
import type { Core } from "../supervisor/core.ts";
import { expectedAgentBytes } from "./forecast.ts";

const AT_ONCE = 3;

type Outcome = { woken: number; left: number; reasons: string[] };

async function wakeOnMachine(core: Core, machine: string, nodes: StoredNode[], by: string): Promise<Outcome> {
  const handle = core.machines.get(machine);
  const outcome: Outcome = { woken: 0, left: nodes.length, reasons: [] };
  const waiting = [...nodes];
  while (waiting.length > 0) {
    const { memory } = await handle.observer.readMemory();
    const batch: StoredNode[] = [];
    let bytes = 0;
    for (const node of waiting.slice(0, AT_ONCE)) {
      if (node.resumption)
        bytes += node.sleep?.bytes ?? expectedAgentBytes(core, handle, node.resumption.agent);
      if (!hasRoomFor(bytes, memory, core.settings.values)) break;
      batch.push(node);
    }
    if (batch.length === 0)
      return {
        ...outcome,
        reasons: [...outcome.reasons, `Memory would be short on ${handle.machine.label}.`],
      };

    waiting.splice(0, batch.length);
    const wakes = batch.map(async ({ id, title }) => {
      const wake = await attempt(() =>
        wakeNode(core, id, by).then(() => confirmResumed(core, id).then(() => ({}))),
      );
      if (!wake.ok) return void outcome.reasons.push(`${title}: ${wake.reason}`);
      outcome.woken++;
      outcome.left--;
    });
    await Promise.all(wakes);
  }
  return outcome;
}

/** A few at a time, each batch only after the last is up, and never into a shortage of memory. */
export async function wakeAll(core: Core, nodes: StoredNode[], by: string): Promise<Outcome> {
  const asleep = groupBy(
    nodes.filter((node) => core.states.of(node).state === "asleep"),
    ({ session }) => session.machine,
  );
  const outcomes = await Promise.all(
    [...asleep].map(([machine, some]) => wakeOnMachine(core, machine, some, by)),
  );
  return {
    woken: outcomes.reduce((sum, { woken }) => sum + woken, 0),
    left: outcomes.reduce((sum, { left }) => sum + left, 0),
    reasons: outcomes.flatMap(({ reasons }) => reasons),
  };
}
