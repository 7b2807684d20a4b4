import { logLosses } from "../lifecycle/losses.ts";
import { reclaimSessions } from "../lifecycle/reclaim.ts";
import { settleEndings } from "../lifecycle/recovery.ts";
import { forgetStarted } from "../lifecycle/unstarted.ts";
import { entriesNaming } from "../machine/link.ts";
import { listedServer, type MachineHandle, refreshLogins } from "../sessions/handle.ts";
import type { Core } from "./core.ts";

const TURNS = {
  working: ["working", "It is at work."],
  "needs-you": ["needs-you", "It asks something."],
  idle: ["finished", "Its turn has ended."],
} as const;

const reconciling = new WeakMap<MachineHandle, Promise<void>>();

/** Everything that is kept up to date from what is seen of a machine. */
export function followMachine(core: Core, handle: MachineHandle): void {
  core.attention.follow(handle);
  if (!core.isWritable) return;
  core.turnEnds.follow(handle);
  core.remembrance.follow(handle);
  core.courier.follow(handle);
  core.waits.follow(handle);
  core.usage.follow(handle);
  core.startups.follow(handle);
  core.gate.follow(handle);
  forgetStarted(core, handle);
  reconcileOnConnect(core, handle);
  if (core.role !== "resident") return;
  logLosses(core, handle);
  core.digests.follow(handle);
  tellTurns(core, handle);
  askAboutEachServer(handle);
}

function tellTurns({ log, layout }: Core, { machine, tracker }: MachineHandle): void {
  tracker.turned.listen(({ session, from, to }) => {
    if (to === "unknown" || (to === "idle" && from === "unknown")) return;
    const ref = { ...session, machine: machine.id };
    const [action, reason] = TURNS[to];
    const by = tracker.agentOf(session.run)?.agent.label ?? "its agent";
    log.tell({ ...ref, action, title: layout.nodeOf(ref)?.title ?? null, by, reason, bytes: null });
  });
}

/** Resolves once what we hold has been compared with a machine whose link has just come up. */
export const reconciled = async (handle: MachineHandle): Promise<void> => reconciling.get(handle);

/** Whenever a link comes up, compares what we hold with what the machine does. It starts nothing. */
function reconcileOnConnect(core: Core, handle: MachineHandle): void {
  const { machine, observer } = handle;
  async function reconcile(afterBlip: boolean) {
    core.machines.remember(machine.id);
    // A command reads what it needs itself.
    if (core.role === "resident") await (afterBlip ? observer.list() : core.reader.read(handle, "quick"));
    await reclaimSessions(core, handle);
    await settleEndings(core);
    await core.keepsakes.sealReleased(machine);
  }

  let before = machine.link.state;
  machine.link.changed.listen(() => {
    const afterBlip = before === "blip";
    before = machine.link.state;
    if (before === "up")
      reconciling.set(
        handle,
        reconcile(afterBlip).catch((error) => core.report(`connecting to ${machine.label}`, error)),
      );
  });
}

function askAboutEachServer(handle: MachineHandle): void {
  let asked: number | null = null;
  handle.observer.listed.listen(() => {
    const serverPid = listedServer(handle);
    if (!serverPid || serverPid === asked) return;
    asked = serverPid;
    // A server that has just exited cannot be asked about, and `doctor` names any other cause.
    refreshLogins(handle).catch(() => {});
  });
}

/** Links are kept to the machines where something of ours may need the user, the reaper or a forward. */
export function keepNeededLinks({ layout, prompts, queue, settings, machines, forwards }: Core): void {
  const update = () => {
    const inUse = new Set([
      ...layout.projects().flatMap(({ open, machine }) => (open ? machine : [])),
      ...layout
        .nodes()
        .flatMap(({ id, sleep, session }) =>
          sleep && prompts.of(id).length === 0 && !queue.has(id) ? [] : session.machine,
        ),
    ]);
    const reaped = settings.values["reaper.machines"];
    machines.keepLinks(
      (machine) =>
        inUse.has(machine.id) || forwards.has(machine) || entriesNaming(machine, reaped).length > 0,
    );
  };
  layout.changed.listen(update);
  prompts.changed.listen(update);
  queue.changed.listen(update);
  settings.changed.listen(update);
  forwards.changed.listen(update);
  update();
}

/** For an answer that is worth giving even if this look fails. */
export async function lookForMemoryKills(
  { isWritable, outOfMemory, report }: Core,
  handle: MachineHandle,
): Promise<void> {
  if (isWritable)
    await outOfMemory.look(handle).catch((error) => report("looking for kills for memory", error));
}
