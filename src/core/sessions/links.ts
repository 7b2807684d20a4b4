import type { MachineStatus } from "../../protocol/machines.ts";
import type { Machine } from "../machine/machine.ts";
import type { Core } from "../supervisor/core.ts";

/** The entries of `reaper.machines` that name an SSH machine. With none, the reaper leaves it alone. */
export function reaperEntries({ settings }: Core, { id, link }: Machine): string[] {
  const names = [id, link?.destination].map((name) => name?.toLowerCase());
  return settings.values["reaper.machines"].filter((entry) => names.includes(entry.toLowerCase()));
}

export function machineStatuses(core: Core): MachineStatus[] {
  const inUse = new Set(core.layout.projects().map(({ machine }) => machine));
  return core.machines.all().flatMap(({ machine }) => {
    const { id, label, link } = machine;
    if (link && !inUse.has(id)) return [];
    return {
      id,
      label,
      destination: link?.destination ?? null,
      link: link?.state ?? "up",
      reason: link?.reason ?? null,
      reaperEntries: reaperEntries(core, machine),
    };
  });
}

/** Keeps up the link to every machine where something of ours may need the user, or the reaper. */
export function keepLinks(core: Core): void {
  const { layout, machines, settings } = core;
  const update = () => {
    const needed = new Set([
      ...layout.projects().flatMap(({ open, machine }) => (open ? machine : [])),
      ...layout.nodes().flatMap(({ sleep, session }) => (sleep ? [] : session.machine)),
    ]);
    for (const { machine } of machines.all())
      machine.link?.keep(needed.has(machine.id) || reaperEntries(core, machine).length > 0);
  };
  layout.changed.listen(update);
  settings.changed.listen(update);
  update();
}
