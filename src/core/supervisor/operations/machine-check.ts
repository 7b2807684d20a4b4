import { checkMachine } from "../../doctor/machine-checks.ts";
import { checkProfile } from "../../doctor/profile-checks.ts";
import type { Handler } from "../handler.ts";

export const machineCheck: Handler<"machine.check"> = async (core, { machine }) => ({
  checks: [...(await checkMachine(core.machines.get(machine).machine)), ...checkProfile(core)],
});
