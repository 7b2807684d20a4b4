import { setImmediate as nextTurn } from "node:timers/promises";
import { pauseProcess } from "../lifecycle/pause.ts";
import { reap } from "../lifecycle/reaper.ts";
import type { MachineHandle } from "../sessions/handle.ts";
import { listsBothSockets, memoryIn, type View } from "../sessions/view.ts";
import { WHOLE_MACHINE } from "../store/history.ts";
import type { Core } from "./core.ts";

function recordHistory({ history, clock }: Core, { machine }: MachineHandle, view: View): void {
  if (!listsBothSockets(view)) return;
  const memory = memoryIn(view);
  const whole = {
    name: WHOLE_MACHINE,
    title: null,
    bytes: memory && memory.totalBytes - memory.availableBytes,
  };
  const sessions = view.sessions.map(({ ref, title, memoryBytes }) => ({
    name: ref.name,
    title,
    bytes: memoryBytes,
  }));
  history.record(machine.id, [whole, ...sessions], clock.now());
}

async function guard(core: Core, handle: MachineHandle, view: View): Promise<void> {
  const warnings = await core.guard.sample(handle.machine, view, core.clock.now());
  for (const { runaway, text } of view.settings.values["runaway.pause"] ? warnings : []) {
    if (runaway?.nodeId)
      await pauseProcess(core, handle, runaway.process, true, { by: "the runaway guard", reason: text });
  }
}

/** One sample feeds the ledger, the history, the runaway guard and the reaper. None of them waits on another's failure. */
export async function watch(core: Core, handle: MachineHandle): Promise<void> {
  const view = await core.reader.read(handle, "sample");
  for (const step of [recordHistory, guard, reap]) {
    await nextTurn();
    await (async () => step(core, handle, view))().catch((error) => core.report("watch", error));
  }
}
