import type { SessionRef } from "../../protocol/names.ts";
import type { CanvasNode, Project } from "../../protocol/workspace.ts";
import type { Status, Titled } from "../supervisor/status.ts";
import type { Report } from "../ui/Message.tsx";
import { isPhone } from "../ui/platform.ts";
import type { Choice, Subject } from "../window/confirmation.ts";
import type { Scope } from "../window/scope.ts";
import { returnToTerminal } from "./nodes.ts";
import { actOnEach, reportOn } from "./reports.ts";
import { isOursToSleep, sleepSessions } from "./sleep.ts";

type Ending = {
  subject: Subject;
  sessions: SessionRef[];
  /** A node that goes without a question if nothing runs in it, since that can be undone. */
  undoable?: CanvasNode | undefined;
  carryOut(choice: Choice & { undoable?: true }): Promise<Report>;
};

/** The one way to end sessions: look again, ask, end, report. Null when there is nothing to tell. */
async function runEnding(
  scope: Scope,
  { subject, sessions, undoable, carryOut }: Ending,
): Promise<Report | null> {
  const preview = await scope.call("session.preview", { sessions });
  if (preview.ok && preview.sessions.length === 0 && subject.kind === "session" && !subject.hasNode) {
    return { tone: "success", title: `“${subject.name}” had already ended.` };
  }

  if (undoable && preview.ok && preview.sessions.every((session) => !session.busy)) {
    const [nodeId, title] = [undoable.id, scope.supervisor.nameOf(undoable)];
    const report = await carryOut({ undoable: true });
    const undo = () => scope.callOrReport(`Could not bring “${title}” back`, "node.restore", { nodeId });
    if (report.tone === "failure") return report;
    return {
      tone: report.tone,
      title: `Ended “${title}”.`,
      details: report.details ?? [],
      action: { label: "Undo", run: undo },
    };
  }

  const machines = sessions.map(({ machine }) => machine);
  const answer = await scope.confirmation.ask({ about: "sessions", subject, machines, preview });
  if (!answer) return null;
  const { sleep, ...choice } = answer;
  return sleep && preview.ok
    ? sleepSessions(scope, preview.sessions.filter(isOursToSleep), sleep === "forced")
    : carryOut(choice);
}

/** `node` is the one whose own cross or command asked for it. */
export function endSessions(scope: Scope, chosen: Titled[], node?: CanvasNode): Promise<Report | null> {
  const only = chosen.length === 1 ? chosen[0] : undefined;
  const isItsNode = ({ session }: CanvasNode) =>
    session.run === only?.ref.run && session.name === only.ref.name;
  const hasNode = node !== undefined || scope.supervisor.workspace.getState().nodes.some(isItsNode);
  return runEnding(scope, {
    subject: only
      ? { kind: "session", name: scope.supervisor.nameOf(only), hasNode }
      : { kind: "sessions", count: chosen.length },
    sessions: chosen.map(({ ref }) => ref),
    // A finger slips, and on a phone the cross can pass for a way back to the list.
    undoable: isPhone() ? undefined : node,
    carryOut(choice) {
      if (node && scope.selection.getState().currentId === node.id) returnToTerminal(scope, node);
      return actOnEach(scope, "end", chosen, (session) => scope.call("session.end", { session, ...choice }));
    },
  });
}

export const endNode = async (scope: Scope, node: CanvasNode) =>
  scope.toasts.show(await endSessions(scope, [{ ref: node.session, title: node.title }], node));

/** A session as the lists show it, which may have no node. */
export async function endListed(scope: Scope, status: Status): Promise<void> {
  const node = scope.supervisor.nodeOf(status.nodeId);
  const chosen = node ? { ref: status.ref, title: node.title } : status;
  scope.toasts.show(await endSessions(scope, [chosen], node));
}

export async function deleteProject(scope: Scope, project: Project): Promise<void> {
  const [projectId, name] = [project.id, scope.supervisor.names.getState().project(project)];
  const nodes = scope.supervisor.workspace.getState().nodes.filter((node) => node.projectId === projectId);
  const sessions = nodes.map((node) => node.session);
  const report = await runEnding(scope, {
    subject: { kind: "project", name, nodes },
    sessions,
    async carryOut(choice) {
      const reply = await scope.call("project.delete", { projectId, confirmed: sessions, ...choice });
      return reportOn("delete", `“${name}”`, reply);
    },
  });
  scope.toasts.show(report);
}
