import type { SessionRef } from "../../protocol/names.ts";
import type { Session } from "../../protocol/sessions.ts";
import type { CanvasNode } from "../../protocol/workspace.ts";
import { call, callOrReport } from "../connection/connection.ts";
import { confirm } from "../ending/question.ts";
import type { Report } from "../ui/Message.tsx";
import { reportOnSleep, reportOnSleeps } from "./reports.ts";

/** The supervisor refuses the rest, even by force. */
export const isOursToSleep = ({ claim }: Session): boolean => claim === "node" || claim === "orphan";

/** Where work would be lost, says why and offers to force it. Null when the user declined. */
export async function sleepSession(session: SessionRef, name: string): Promise<Report | null> {
  const asked = await call("session.sleep", { session, mode: "asked" });
  if (asked.ok) return reportOnSleep(name, asked);

  const preview = await call("session.preview", { sessions: [session] });
  const refused = preview.ok ? preview.sessions.find(isOursToSleep) : undefined;
  if (!refused?.sleepRefusal) return reportOnSleep(name, asked);

  const forced = await confirm({
    about: "risk",
    title: `“${name}” was not put to sleep`,
    summary: "Forcing it ends all its processes, and loses whatever they have not saved.",
    cautions: [refused.sleepRefusal],
    action: "Force sleep",
  });
  return forced && reportOnSleep(name, await call("session.sleep", { session, mode: "forced" }));
}

/** Each one that refuses is named, with its reason. */
export async function sleepSessions(sessions: Session[], mode: "asked" | "forced"): Promise<Report> {
  const sleeps = sessions.map(async ({ ref, title, name }) => ({
    name: title ?? name,
    reply: await call("session.sleep", { session: ref, mode }),
  }));
  return reportOnSleeps(await Promise.all(sleeps));
}

export const togglePin = ({ id: nodeId, pinned }: CanvasNode) =>
  callOrReport("Could not change the pin", "node.pin", { nodeId, pinned: !pinned });
