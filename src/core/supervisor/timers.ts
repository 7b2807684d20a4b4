import { audit } from "../lifecycle/audit.ts";
import { keepScreens } from "../lifecycle/keep-screens.ts";
import { settleEndings } from "../lifecycle/recovery.ts";
import { closeFinished } from "../reclaiming/closing.ts";
import { reap, whyPaused } from "../reclaiming/reaper.ts";
import { reapUnwatched, watch } from "../reclaiming/watch.ts";
import { keepLinks, machineStatuses } from "../sessions/links.ts";
import type { MachineHandle } from "../sessions/machines.ts";
import type { Core } from "./core.ts";
import type { Publisher } from "./publisher.ts";
import type { Scheduler } from "./scheduler.ts";

const SECOND = 1000;
const MINUTE = 60 * SECOND;

export function saveActivity({ activity, machines, layout }: Core): void {
  const ofNodes = new Set(layout.nodes().map(({ session }) => session.life));
  activity.save((life) => ofNodes.has(life) || machines.all().some(({ observer }) => observer.mayHold(life)));
}

/** None of these reads a machine's memory or its process table, but for the reaper where it was turned on. */
function startRemoteTimers(core: Core, scheduler: Scheduler, handle: MachineHandle): void {
  const { machine, observer, tracker } = handle;
  const whileUp = (name: string, intervalMs: number, task: () => unknown) =>
    scheduler.every(`${name} on ${machine.id}`, intervalMs, () => machine.link?.state === "up" && task());

  let hasNewRecords = false;
  observer.observed.listen(() => {
    hasNewRecords = true;
  });
  whileUp(
    "presence",
    SECOND,
    () => machineStatuses(core).some(({ id }) => id === machine.id) && tracker.tick(),
  );
  whileUp("kills for memory", 15 * SECOND, () => core.outOfMemory.look(core, handle));
  whileUp("reaper", MINUTE, () => whyPaused(core, handle) === null && reap(core, handle));
  whileUp("audit", 10 * MINUTE, async () => {
    if (hasNewRecords) await audit(core, handle);
    hasNewRecords = false;
  });
}

/** Everything that a resident supervisor does unasked. */
export function startTimers(core: Core, scheduler: Scheduler, publisher: Publisher): void {
  const { local } = core.machines;
  void local.observer.list();

  scheduler.every("presence", 0.85 * SECOND, () => {
    core.activity.heartbeat();
    core.settings.read();
    return local.tracker.tick();
  });
  scheduler.every(
    "watch",
    15 * SECOND,
    () => (core.settings.values.watch ? watch(core, local) : reapUnwatched(core, local)),
    SECOND,
  );
  scheduler.every("kills for memory", 15 * SECOND, () => core.outOfMemory.look(core, local));
  scheduler.every("finishing", 3 * SECOND, () => closeFinished(core));
  scheduler.every(
    "memory",
    30 * SECOND,
    () => publisher.hasSubscribers("memory") && local.observer.readMemory(),
  );
  scheduler.every("audit", MINUTE, async () => {
    await Promise.all([settleEndings(core), audit(core, local)]);
    saveActivity(core);
  });
  core.machines.onEach((handle) => handle.machine.link && startRemoteTimers(core, scheduler, handle));
  keepLinks(core);
  scheduler.every("screens", 5 * MINUTE, keepScreens(core));
  scheduler.every("history", 10 * MINUTE, () => core.history.thin(core.clock.now()));
}
