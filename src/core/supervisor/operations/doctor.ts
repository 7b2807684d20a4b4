import type { Check } from "../../../protocol/operations/machines.ts";
import { checkMachine } from "../../doctor/machine-checks.ts";
import {
  checkAgents,
  checkDatabase,
  checkHome,
  checkLogout,
  checkProfile,
  checkSealing,
  checkSsh,
} from "../../doctor/setup-checks.ts";
import type { Machine } from "../../machine/machine.ts";
import { logoutTrouble } from "../../remedies/logout.ts";
import { oldServerTroubles } from "../../remedies/move-over.ts";
import { checkOfTrouble, noticeOf } from "../../remedies/trouble.ts";
import { findTroubles } from "../../remedies/troubles.ts";
import { refreshLogins } from "../../sessions/handle.ts";
import type { Core } from "../core.ts";
import type { Handlers } from "../dispatcher.ts";
import { isDismissed } from "../notices.ts";

/** Whoever asks while one runs gets its result, so reopening the sheet starts no second. */
const selfTests = new WeakMap<Machine, Promise<Check[]>>();

async function testOn({ machines, startAnother }: Core, machine: Machine): Promise<Check[]> {
  const { selfTest } = await import("../self-test.ts");
  const local = machines.local.machine;
  const reach = () => machine.link.connect().then(() => machine);
  return selfTest(startAnother, { local, reach: machine === local ? undefined : reach });
}

export const handlers: Handlers<"doctor"> = {
  async "doctor.check"(core, input) {
    const { machines, layout, agents, environment, role } = core;
    const handle = machines.get(input.machine);
    const { machine } = handle;
    const [, ...others] = machines.withProjects(layout.projects()).map((each) => each.machine);
    const troubles = await findTroubles(core, handle);
    const checks = await Promise.all([
      checkMachine(machine),
      checkLogout(core, handle),
      checkAgents(agents, machine),
      checkHome(machine),
      checkSealing(machine),
      machine.can.seeSupervisor ? checkSsh(machine, others, environment) : [],
      checkProfile(core, role === "read-only"),
    ]).then((some) => some.flat());
    const more = troubles.filter((trouble) => !checks.some(({ name }) => name === trouble.name));
    return { checks: [...checks, ...more.map(checkOfTrouble), checkDatabase(core)] };
  },

  async "doctor.risk"(core, { machine, anew }) {
    const handle = core.machines.get(machine);
    const standing = () => {
      const logins = handle.logins.kept;
      const trouble =
        oldServerTroubles(core, handle).find(({ status }) => status === "broken") ??
        (logins && logoutTrouble(core, handle, logins));
      const notice = trouble && noticeOf(trouble);
      return notice && (anew || !isDismissed(core, notice)) ? notice : null;
    };
    // The user may have mended it by hand since it was kept.
    if (anew || standing()) await handle.observer.list().then(() => refreshLogins(handle));
    return { notice: standing() };
  },

  async "doctor.mend"(core, { machine, offerId, askerPid }) {
    const troubles = await findTroubles(core, core.machines.get(machine));
    const mend = troubles.find(({ mend }) => mend?.id === offerId)?.mend;
    if (!mend) throw new Error("That is no longer needed, and nothing was changed.");
    return { outcome: await mend.apply(askerPid) };
  },

  async "doctor.selfTest"(core, input) {
    const { machine } = core.machines.get(input.machine);
    const checks = selfTests.get(machine) ?? testOn(core, machine).finally(() => selfTests.delete(machine));
    selfTests.set(machine, checks);
    return { checks: await checks };
  },
};
