import { requireWriter } from "../../sessions/ownership.ts";
import type { Handler } from "../handler.ts";

const REMEDY = 'Open its project in a window, or use "moorage attach".';

export const sessionFocus: Handler<"session.focus"> = async (core, { session }) => {
  const { claimant, status } = await requireWriter(core, session, REMEDY);
  if (claimant.kind === "daemon")
    throw new Error(
      `${session.name} is owned by a daemon (pid ${claimant.pid}), which cannot focus. ${REMEDY}`,
    );
  if (claimant.heardAt !== null || !status.nodeId)
    throw new Error(`The window that owns ${session.name} has just dropped. Try again once it is back.`);
  claimant.focus(status.nodeId);
  return {};
};
