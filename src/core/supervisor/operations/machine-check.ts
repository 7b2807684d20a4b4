import { checkLogout } from "../../doctor/logout-check.ts";
import { checkMachine } from "../../doctor/machine-checks.ts";
import { checkProfile } from "../../doctor/profile-checks.ts";
import { checkAgents, checkSsh } from "../../doctor/tool-checks.ts";
import { checkOfTrouble } from "../../remedies/trouble.ts";
import { findTroubles } from "../../remedies/troubles.ts";
import type { Handler } from "../handler.ts";

export const machineCheck: Handler<"machine.check"> = async (core, { machine }) => {
  const handle = core.machines.get(machine);
  const troubles = await findTroubles(core, handle);
  const checks = await Promise.all([
    checkMachine(handle.machine),
    checkLogout(core, handle),
    checkAgents(core, handle),
    handle.machine.link ? [] : checkSsh(core),
    checkProfile(core),
  ]).then((some) => some.flat());
  const others = troubles.filter((trouble) => !checks.some(({ name }) => name === trouble.name));
  return { checks: [...checks, ...others.map(checkOfTrouble)] };
};
