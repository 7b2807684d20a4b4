import type { Session } from "../../protocol/sessions.ts";
import type { CanvasNode } from "../../protocol/workspace.ts";
import type { Titled } from "../supervisor/status.ts";
import type { Report } from "../ui/Message.tsx";
import type { Scope } from "../window/scope.ts";
import { actOnEach, reportOn } from "./reports.ts";

/** The supervisor refuses the rest, even by force. */
export const isOursToSleep = ({ claim }: Session): boolean => claim === "node" || claim === "orphan";

/** Where work would be lost, says why and offers to force it. Null when the user declined. */
export async function sleepSession(
  { call, confirmation, supervisor }: Scope,
  chosen: Titled,
): Promise<Report | null> {
  const session = chosen.ref;
  const what = `“${supervisor.nameOf(chosen)}”`;
  const asked = await call("session.sleep", { session });
  if (asked.ok) return reportOn("sleep", what, asked);

  const preview = await call("session.preview", { sessions: [session] });
  const refused = preview.ok ? preview.sessions.find(isOursToSleep) : undefined;
  if (!refused?.sleepRefusal) return reportOn("sleep", what, asked);

  const forced = await confirmation.ask({
    about: "risk",
    title: `${what} was not put to sleep`,
    summary: "Forcing it ends all its processes, and loses whatever they have not saved.",
    cautions: [refused.sleepRefusal],
    action: "Force sleep",
  });
  return forced && reportOn("sleep", what, await call("session.sleep", { session, force: true }));
}

export const sleepSessions = (scope: Scope, sessions: Titled[], force: boolean) =>
  actOnEach(scope, "sleep", sessions, (session) => scope.call("session.sleep", { session, force }));

export async function sleepNode(scope: Scope, { session, title }: CanvasNode): Promise<void> {
  const report = await sleepSession(scope, { ref: session, title });
  // A clean sleep needs no words: the node itself says what it gave back.
  if (report && report.tone !== "success") scope.toasts.show(report);
}
