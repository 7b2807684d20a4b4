import { checkMachine } from "../../doctor/machine-checks.ts";
import type { Handler } from "../handler.ts";

export const machineCheck: Handler<"machine.check"> = async ({ machines }, { machine }) => ({
  checks: await checkMachine(machines.get(machine).machine),
});
