import type { MachineHandle } from "../sessions/machines.ts";
import { CHEAP } from "../sessions/observer.ts";
import type { Core } from "../supervisor/core.ts";
import { settleEndings } from "./recovery.ts";

/** Whenever a link comes up, compares what we hold with what the machine does. It starts nothing. */
export function reconcileOnConnect(core: Core, handle: MachineHandle): void {
  const { machine, observer, tracker } = handle;
  const { link } = machine;
  if (!link || core.role === "read-only") return;

  async function reconcile(afterBlip: boolean) {
    core.machines.remember(machine.id);
    // A command reads what it needs itself.
    if (core.role !== "resident") return settleEndings(core);
    await core.claims.refresh(machine.id);
    if (afterBlip) await observer.list();
    else await observer.observe(CHEAP).then(() => tracker.refresh());
    await settleEndings(core);
  }

  let before = link.state;
  link.changed.listen(() => {
    const afterBlip = before === "blip";
    before = link.state;
    if (link.state === "up")
      reconcile(afterBlip).catch((error) => core.report(`connecting to ${machine.label}`, error));
  });
}
