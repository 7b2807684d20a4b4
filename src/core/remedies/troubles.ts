import type { MachineHandle } from "../sessions/machines.ts";
import type { Core } from "../supervisor/core.ts";
import type { Trouble } from "./trouble.ts";

/** From what was last read. It is asked after every listing, so it reads nothing itself. */
export function troublesOn(_core: Core, _handle: MachineHandle): Trouble[] {
  return [];
}

/** Looks afresh. */
export async function findTroubles(core: Core, handle: MachineHandle): Promise<Trouble[]> {
  await handle.observer.list();
  return troublesOn(core, handle);
}
