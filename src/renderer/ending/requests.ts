import type { SessionRef } from "../../protocol/names.ts";
import type { CanvasNode, Project } from "../../protocol/workspace.ts";
import { call } from "../connection/connection.ts";
import type { Report } from "../ui/Message.tsx";
import { showToast } from "../ui/toasts.ts";
import { useWorkspace } from "../workspace/workspace.ts";
import { runEnding } from "./flow.ts";

type Outcome = Awaited<ReturnType<typeof runEnding>>;

/** An idle shell that closed cleanly needs no words: its node has left the canvas. */
function announce(outcome: Outcome): void {
  if (outcome && (outcome.asked || outcome.report.tone !== "success")) showToast(outcome.report);
}

export async function endSession(session: SessionRef, name: string): Promise<Report | null> {
  const hasNode = useWorkspace
    .getState()
    .nodes.some(({ session: own }) => own.life === session.life && own.name === session.name);
  const outcome = await runEnding({
    subject: { kind: "session", name, hasNode },
    sessions: [session],
    ask: "always",
    carryOut: () => call("session.end", { session }),
  });
  return outcome?.report ?? null;
}

export async function closeNode({ session, title }: CanvasNode): Promise<void> {
  const outcome = await runEnding({
    subject: { kind: "session", name: title, hasNode: true },
    sessions: [session],
    ask: "unless-idle",
    carryOut: () => call("session.end", { session }),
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
    carryOut: () => call("project.delete", { projectId, confirmed: sessions }),
  });
  announce(outcome);
}
