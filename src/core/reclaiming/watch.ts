import { setImmediate as nextTurn } from "node:timers/promises";
import type { Group } from "../accounting/membership.ts";
import { candidatesOf } from "../sessions/candidates.ts";
import type { MachineHandle } from "../sessions/machines.ts";
import { type Observation, TREND } from "../sessions/observer.ts";
import { WHOLE_MACHINE } from "../store/history.ts";
import type { Core } from "../supervisor/core.ts";
import { pauseProcess } from "./pause.ts";
import { mayReap, reap } from "./reaper.ts";

function recordHistory(core: Core, handle: MachineHandle, observation: Observation): void {
  const { memory, listings } = observation;
  if (!Object.values(listings).every(({ ok }) => ok)) return;
  const sessions = candidatesOf(core, handle, observation).map(({ ref, title, memoryBytes }) => ({
    name: ref.name,
    title,
    bytes: memoryBytes,
  }));
  const used = memory.ok ? memory.memory.totalBytes - memory.memory.availableBytes : null;
  core.history.record(
    handle.machine.id,
    [{ name: WHOLE_MACHINE, title: null, bytes: used }, ...sessions],
    core.clock.now(),
  );
}

async function guard(
  core: Core,
  { machine }: MachineHandle,
  { account, memory }: Observation,
): Promise<void> {
  if (!account.ok || !memory.ok) return;
  const describe = ({ origin }: Group) => {
    const claimed = origin.live && core.claims.of(machine.id, origin.live);
    return { title: claimed?.title ?? origin.name, nodeId: claimed?.nodeId ?? null };
  };
  const warnings = await core.guard.sample({
    machine,
    account,
    memory: memory.memory,
    now: core.clock.now(),
    describe,
  });
  for (const { runaway, text } of core.settings.values["runaway.pause"] ? warnings : []) {
    if (runaway?.nodeId)
      await pauseProcess(core, machine.id, runaway.process, true, { by: "the runaway guard", reason: text });
  }
}

/** One sample feeds the ledger, the history, the runaway guard and the reaper. None of them waits on another's failure. */
export async function watch(core: Core, handle: MachineHandle): Promise<void> {
  const observation = await handle.observer.observe(TREND);
  await handle.tracker.caughtUp();
  const steps = [recordHistory, guard, reap];
  for (const step of steps) {
    await nextTurn();
    await (async () => step(core, handle, observation))().catch((error) => core.report("watch", error));
  }
}

/** With the watch off, the reaper reads a process table only when it is about to act. */
export async function reapUnwatched(core: Core, handle: MachineHandle): Promise<void> {
  if (await mayReap(core, handle)) await reap(core, handle);
}
