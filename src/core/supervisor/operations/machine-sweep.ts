import { FULL } from "../../sessions/observer.ts";
import { describeSweep } from "../../sessions/sweep.ts";
import type { Handler } from "../handler.ts";

export const machineSweep: Handler<"machine.sweep"> = async (core, { machine }) => {
  const handle = core.machines.get(machine);
  return describeSweep(core, handle, await handle.observer.observe(FULL));
};
