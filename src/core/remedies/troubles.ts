import type { MachineHandle } from "../sessions/machines.ts";
import type { Core } from "../supervisor/core.ts";
import { otherProfileTrouble } from "./other-profile.ts";
import type { Trouble } from "./trouble.ts";

/** From what was last read. It is asked after every listing, so it reads nothing itself. */
export function troublesOn(core: Core, handle: MachineHandle): Trouble[] {
  return [...otherProfileTrouble(core, handle)];
}

/** Looks afresh. */
export async function findTroubles(core: Core, handle: MachineHandle): Promise<Trouble[]> {
  await handle.observer.list();
  return troublesOn(core, handle);
}
