import { setImmediate as nextTurn } from "node:timers/promises";
import { budgetOn } from "../lifecycle/budget/standing.ts";
import { writeOrWarn } from "../lifecycle/end-processes.ts";
import { pauseProcess } from "../lifecycle/pause.ts";
import { reap, reapUnwatched } from "../lifecycle/reaper.ts";
import type { MachineHandle } from "../sessions/handle.ts";
import { listsBothSockets, memoryIn, type View } from "../sessions/view.ts";
import { seriesNameOf, TOTALS } from "../store/history.ts";
import type { Core } from "./core.ts";

function recordHistory(core: Core, handle: MachineHandle, view: View): void {
  if (!listsBothSockets(view)) return;
  const memory = memoryIn(view);
  const { limitBytes, usedBytes, savedBytes } = budgetOn(core, handle);
  const totals = [
    { name: TOTALS.used, title: null, bytes: memory && memory.totalBytes - memory.availableBytes },
    { name: TOTALS.budget, title: null, bytes: limitBytes },
    { name: TOTALS.held, title: null, bytes: usedBytes },
    { name: TOTALS.saved, title: null, bytes: savedBytes },
  ];
  const sessions = view.sessions.map(({ ref, title, memoryBytes }) => ({
    name: seriesNameOf(ref, handle.machine.socket),
    title: view.titles.get(ref.run) ?? title,
    bytes: memoryBytes,
  }));
  core.history.record(handle.machine.id, [...totals, ...sessions], core.clock.now());
}

async function guard(core: Core, handle: MachineHandle, view: View): Promise<void> {
  const warnings = await core.guard.sample(handle.machine, view, core.clock.now());
  const by = "the runaway guard";
  for (const { runaway, title, text } of warnings) {
    const { id: machine, label: name } = handle.machine;
    const about = runaway?.nodeId ? core.layout.node(runaway.nodeId).session : { machine, name };
    const event = {
      action: "warning",
      ...about,
      title: null,
      by,
      bytes: null,
    } as const;
    writeOrWarn([], () => core.log.add({ ...event, reason: `${title}. ${text}` }));
    if (runaway?.nodeId && view.settings.values["runaway.pause"])
      await pauseProcess(core, handle, runaway.process, true, { by, reason: text });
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

/** A warning that still stands is the one reason, beside the reaper's, to read a table all the same. */
export async function withoutWatch(core: Core, handle: MachineHandle): Promise<void> {
  if (core.guard.notices().length > 0) core.guard.review(await core.reader.read(handle, "quick"));
  await reapUnwatched(core, handle);
}
