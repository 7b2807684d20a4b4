import type { SessionRef } from "../../protocol/names.ts";
import type { Session } from "../../protocol/sessions.ts";
import type { CanvasNode } from "../../protocol/workspace.ts";
import type { Report } from "../ui/Message.tsx";
import type { Scope } from "../window/scope.ts";
import { reportOn, reportOnSessions } from "./reports.ts";

/** The supervisor refuses the rest, even by force. */
export const isOursToSleep = ({ claim }: Session): boolean => claim === "node" || claim === "orphan";

/** Where work would be lost, says why and offers to force it. Null when the user declined. */
export async function sleepSession(
  { call, confirmation }: Scope,
  session: SessionRef,
  name: string,
): Promise<Report | null> {
  const asked = await call("session.sleep", { session, mode: "asked" });
  if (asked.ok) return reportOn("sleep", `“${name}”`, asked);

  const preview = await call("session.preview", { sessions: [session] });
  const refused = preview.ok ? preview.sessions.find(isOursToSleep) : undefined;
  if (!refused?.sleepRefusal) return reportOn("sleep", `“${name}”`, asked);

  const forced = await confirmation.ask({
    about: "risk",
    title: `“${name}” was not put to sleep`,
    summary: "Forcing it ends all its processes, and loses whatever they have not saved.",
    cautions: [refused.sleepRefusal],
    action: "Force sleep",
  });
  return forced && reportOn("sleep", `“${name}”`, await call("session.sleep", { session, mode: "forced" }));
}

/** Each one that refuses is named, with its reason. */
export async function sleepSessions(
  { call }: Scope,
  sessions: Session[],
  mode: "asked" | "forced",
): Promise<Report> {
  const sleeps = sessions.map(async ({ ref, title, name }) => ({
    name: title ?? name,
    reply: await call("session.sleep", { session: ref, mode }),
  }));
  return reportOnSessions("sleep", await Promise.all(sleeps));
}

export async function sleepNode(scope: Scope, { session, title }: CanvasNode): Promise<void> {
  const report = await sleepSession(scope, session, title);
  // A clean sleep needs no words: the node itself says what it gave back.
  if (report && report.tone !== "success") scope.toasts.show(report);
}
