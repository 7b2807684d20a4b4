import type { Check } from "../../../protocol/operations.ts";
import type { Machine } from "../../machine/machine.ts";
import type { Core } from "../core.ts";
import type { Handler } from "../handler.ts";

/** Whoever asks while one runs gets its result, so reopening the sheet starts no second. */
const running = new WeakMap<Machine, Promise<Check[]>>();

async function run({ machines, startAnother }: Core, machine: Machine): Promise<Check[]> {
  const { selfTest } = await import("../self-test.ts");
  const local = machines.local.machine;
  const reach = async () => {
    await machine.link?.connect();
    return machine;
  };
  return selfTest(startAnother, { local, reach: machine === local ? undefined : reach });
}

export const machineSelfTest: Handler<"machine.selfTest"> = async (core, input) => {
  const { machine } = core.machines.get(input.machine);
  const checks = running.get(machine) ?? run(core, machine).finally(() => running.delete(machine));
  running.set(machine, checks);
  return { checks: await checks };
};
