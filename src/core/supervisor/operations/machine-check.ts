import { checkMachine } from "../../doctor/machine-checks.ts";
import { checkProfile } from "../../doctor/profile-checks.ts";
import { checkAgents, checkSsh } from "../../doctor/tool-checks.ts";
import { checkOfTrouble } from "../../remedies/trouble.ts";
import { findTroubles } from "../../remedies/troubles.ts";
import type { Handler } from "../handler.ts";

export const machineCheck: Handler<"machine.check"> = async (core, { machine }) => {
  const handle = core.machines.get(machine);
  const checks = await Promise.all([
    checkMachine(handle.machine),
    checkAgents(core, handle),
    handle.machine.link ? [] : checkSsh(core),
    checkProfile(core),
    findTroubles(core, handle).then((troubles) => troubles.map(checkOfTrouble)),
  ]);
  return { checks: checks.flat() };
};
