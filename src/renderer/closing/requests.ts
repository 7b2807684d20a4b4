import type { InputOf } from "../../protocol/operations.ts";
import { callOrReport } from "../connection/connection.ts";
import { confirm } from "../ending/question.ts";
import type { Status } from "../sessions/status.ts";
import { showToast } from "../ui/toasts.ts";
import { explain, reportOnClosing } from "./wording.ts";

export async function closeSessions(which: InputOf<"closing.plan">["which"]): Promise<void> {
  const plan = await callOrReport("Could not see what would close", "closing.plan", { which });
  if (!plan.ok) return;

  const { closings } = plan;
  const sessions = closings.filter(({ action }) => action !== "keep").map(({ ref }) => ref);
  if (sessions.length === 0) {
    const more = { summary: "Why each is kept", lines: closings.map(explain) };
    return showToast({ tone: "quiet", title: "There is nothing to close.", more });
  }
  if (!(await confirm({ about: "closing", closings }))) return;

  const done = await callOrReport("Could not close the sessions", "closing.run", { which, sessions });
  if (done.ok) showToast(reportOnClosing(done.closings));
}

export const cancelFinishing = (statuses: Status[]) =>
  callOrReport("Could not cancel finishing", "closing.cancel", { sessions: statuses.map(({ ref }) => ref) });
