import { logoutTrouble } from "../../remedies/logout.ts";
import { oldServerTroubles } from "../../remedies/old-server.ts";
import { noticeOf } from "../../remedies/trouble.ts";
import { keptLogins, refreshLogins } from "../../sessions/kept-logins.ts";
import { isDismissed } from "../../sessions/notices.ts";
import type { Handler } from "../handler.ts";

export const machineRisk: Handler<"machine.risk"> = async (core, { machine, anew }) => {
  const handle = core.machines.get(machine);
  const standing = () => {
    const logins = keptLogins(core, handle);
    const trouble =
      oldServerTroubles(core, handle).find(({ status }) => status === "broken") ??
      (logins && logoutTrouble(core, handle, logins));
    const notice = trouble && noticeOf(trouble);
    return notice && (anew || !isDismissed(core, notice)) ? notice : null;
  };
  // The user may have mended it by hand since it was kept.
  if (anew || standing()) await handle.observer.list().then(() => refreshLogins(core, handle));
  return { notice: standing() };
};
