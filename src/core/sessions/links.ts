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

/** The machines where something of ours may need the user, or the reaper. */
function neededMachines(core: Core): Machine[] {
  const { layout, machines } = core;
  const inUse = new Set([
    ...layout.projects().flatMap(({ open, machine }) => (open ? machine : [])),
    ...layout.nodes().flatMap(({ sleep, session }) => (sleep ? [] : session.machine)),
  ]);
  return machines
    .all()
    .map(({ machine }) => machine)
    .filter((machine) => inUse.has(machine.id) || reaperEntries(core, machine).length > 0);
}

export function keepLinks(core: Core): void {
  const update = () => {
    const needed = neededMachines(core);
    for (const { machine } of core.machines.all()) machine.link?.keep(needed.includes(machine));
  };
  core.layout.changed.listen(update);
  core.settings.changed.listen(update);
  update();
}

/** A supervisor connects as it starts, which is before any window can take ssh's questions. */
export function connectUnasked(core: Core): void {
  for (const { label, link } of neededMachines(core))
    if (link?.state === "failed" && core.questions.unasked.has(label)) link.connect().catch(() => {});
}
