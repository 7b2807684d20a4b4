import type { SessionRef } from "../../protocol/names.ts";
import type { CanvasNode, Project } from "../../protocol/workspace.ts";
import { call } from "../connection/connection.ts";
import { isPhone } from "../phone/screen.ts";
import type { Report } from "../ui/Message.tsx";
import { showToast } from "../ui/toasts.ts";
import { useWorkspace } from "../workspace/workspace.ts";
import { runEnding } from "./flow.ts";
import { reportOn, reportOnSessions } from "./reports.ts";

type Outcome = Awaited<ReturnType<typeof runEnding>>;

/** An idle shell that closed cleanly needs no words: its node has left the canvas. */
function announce(outcome: Outcome): void {
  if (outcome && (outcome.asked || outcome.report.tone !== "success")) showToast(outcome.report);
}

type Named = { session: SessionRef; name: string };

async function endSession({ session, name }: Named): Promise<Report | null> {
  const hasNode = useWorkspace
    .getState()
    .nodes.some(({ session: own }) => own.life === session.life && own.name === session.name);
  const outcome = await runEnding({
    subject: { kind: "session", name, hasNode },
    sessions: [session],
    ask: "always",
    carryOut: async (choice) =>
      reportOn("end", `“${name}”`, await call("session.end", { session, ...choice })),
  });
  return outcome?.report ?? null;
}

export async function endSessions(chosen: Named[]): Promise<Report | null> {
  if (chosen.length === 1 && chosen[0]) return endSession(chosen[0]);
  const outcome = await runEnding({
    subject: { kind: "sessions", count: chosen.length },
    sessions: chosen.map(({ session }) => session),
    ask: "always",
    async carryOut(choice) {
      const endings = chosen.map(async ({ session, name }) => ({
        name,
        reply: await call("session.end", { session, ...choice }),
      }));
      return reportOnSessions(await Promise.all(endings));
    },
  });
  return outcome?.report ?? null;
}

export async function closeNode({ session, title }: Pick<CanvasNode, "session" | "title">): Promise<void> {
  const outcome = await runEnding({
    subject: { kind: "session", name: title, hasNode: true },
    sessions: [session],
    // A finger slips, and on a phone the cross can pass for a way back to the list.
    ask: isPhone() ? "always" : "unless-idle",
    carryOut: async (choice) =>
      reportOn("end", `“${title}”`, await call("session.end", { session, ...choice })),
  });
  announce(outcome);
}

export async function deleteProject({ id: projectId, name }: Project): Promise<void> {
  const nodes = useWorkspace.getState().nodes.filter((node) => node.projectId === projectId);
  const sessions = nodes.map((node) => node.session);
  const outcome = await runEnding({
    subject: { kind: "project", name, nodeCount: nodes.length },
    sessions,
    ask: "unless-idle",
    carryOut: async (choice) =>
      reportOn(
        "delete",
        `“${name}”`,
        await call("project.delete", { projectId, confirmed: sessions, ...choice }),
      ),
  });
  announce(outcome);
}
