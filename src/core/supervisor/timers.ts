import { closeFinished } from "../lifecycle/closing.ts";
import { keepKit } from "../lifecycle/keep-kit.ts";
import { reap } from "../lifecycle/reaper.ts";
import { audit, settleEndings } from "../lifecycle/recovery.ts";
import { keepScreens } from "../lifecycle/screens.ts";
import { whyPaused } from "../policy/reaper.ts";
import type { MachineHandle } from "../sessions/handle.ts";
import type { Core } from "./core.ts";
import { keepNeededLinks } from "./follow.ts";
import type { Publisher } from "./publisher.ts";
import type { Scheduler } from "./scheduler.ts";
import { Watch } from "./watch.ts";

const SECOND = 1000;
const MINUTE = 60 * SECOND;

export function saveActivity({ activity, machines, layout }: Core): void {
  const ofNodes = new Set(layout.nodes().map(({ session }) => session.run));
  activity.save((run) => ofNodes.has(run) || machines.all().some(({ observer }) => observer.mayHold(run)));
}

async function tendKeepsakes({ keepsakes }: Core, { machine }: MachineHandle): Promise<void> {
  await keepsakes.sealReleased(machine);
  await keepsakes.dropUnused(machine);
  await keepsakes.copyForLost(machine);
}

/** None of these reads a machine's memory or its process table, but for the reaper where it was turned on. */
function startSparingTimers(core: Core, scheduler: Scheduler, handle: MachineHandle): void {
  const { machines, layout, ledger, settings } = core;
  const { machine, observer, tracker } = handle;
  const whileUp = (name: string, intervalMs: number, task: () => unknown) =>
    scheduler.every(`${name} on ${machine.id}`, intervalMs, () => machine.link.state === "up" && task());

  let hasNewRecords = false;
  observer.observed.listen(() => {
    hasNewRecords = true;
  });
  whileUp(
    "presence",
    SECOND,
    () => machines.withProjects(layout.projects()).includes(handle) && tracker.tick(),
  );
  whileUp("kills for memory", 15 * SECOND, () => core.outOfMemory.look(handle));
  whileUp(
    "reaper",
    MINUTE,
    () => whyPaused({ machine, settings: settings.read() }) === null && reap(core, handle),
  );
  whileUp("what is kept for sleeping nodes", MINUTE, () => tendKeepsakes(core, handle));
  whileUp("hooks", MINUTE, keepKit(core, handle));
  whileUp("audit", 10 * MINUTE, async () => {
    if (hasNewRecords) await audit(ledger, handle);
    hasNewRecords = false;
  });
}

/** A node that has a prompt is woken by its delivery. */
function serveQueue({ machines, gate, queue, layout, prompts, wakes, report }: Core): void {
  queue.answered.listen((nodeId) => {
    const node = layout.findNode(nodeId);
    if (node && queue.isAdmitted(nodeId) && prompts.of(nodeId).length === 0)
      wakes
        .startQueued(machines.get(node.session.machine), nodeId)
        .catch((error) => report("starting a queued node", error));
  });
  machines.onEach((handle) => gate.keeperOf(handle).stir());
}

/** Everything that a resident supervisor does unasked. */
export function startTimers(core: Core, scheduler: Scheduler, publisher: Publisher): void {
  const { local } = core.machines;
  const watch = new Watch(core, local);
  core.notifier.start();
  void local.observer.list();

  scheduler.beat("presence", 0.85 * SECOND, () => {
    core.activity.heartbeat();
    core.settings.read();
    return local.tracker.tickStirring();
  });
  scheduler.every("watch", 15 * SECOND, () => watch.round(), SECOND);
  scheduler.chore(
    "kills for memory",
    15 * SECOND,
    watch.alongside(() => core.outOfMemory.look(local)),
  );
  scheduler.chore("finishing", 3 * SECOND, () => closeFinished(core));
  scheduler.chore(
    "memory",
    30 * SECOND,
    () => publisher.hasSubscribers("memory") && local.observer.readMemory(),
  );
  const auditLocal = watch.alongside(() => audit(core.ledger, local));
  scheduler.every("audit", MINUTE, async () => {
    await Promise.all([settleEndings(core), auditLocal()]);
    saveActivity(core);
  });
  scheduler.every("what is kept for sleeping nodes", MINUTE, () => tendKeepsakes(core, local), 5 * SECOND);
  core.machines.onEach(
    (handle) => handle.machine.can.bePolled || startSparingTimers(core, scheduler, handle),
  );
  keepNeededLinks(core);
  scheduler.every("screens", 5 * MINUTE, keepScreens(core));
  serveQueue(core);
  core.courier.serveAll();
  scheduler.every("prompts", MINUTE, () => {
    core.prompts.forgetOld();
    core.courier.serveAll();
  });
  scheduler.once("indexing conversations", 5 * SECOND, () => core.index.begin());
  scheduler.every("history", 10 * MINUTE, () => core.history.thin(core.clock.now()));
}
