import type { ProcessIdentity, SessionRef } from "../../protocol/names.ts";
import type { CanvasNode, Project } from "../../protocol/workspace.ts";
import { type Status, titleOf } from "../supervisor/status.ts";
import type { Report } from "../ui/Message.tsx";
import { isPhone } from "../ui/platform.ts";
import type { Subject } from "../window/confirmation.ts";
import type { Scope } from "../window/scope.ts";
import { reportOn, reportOnSessions } from "./reports.ts";
import { isOursToSleep, sleepSessions } from "./sleep.ts";

type Named = { session: SessionRef; name: string };

type Ending = {
  subject: Subject;
  sessions: SessionRef[];
  ask: "always" | "unless-idle";
  carryOut(choice: { spare?: ProcessIdentity[] }): Promise<Report>;
};

/** The one way to end sessions: look again, ask, end, report. Null when there is nothing to tell. */
async function runEnding(scope: Scope, { subject, sessions, ask, carryOut }: Ending): Promise<Report | null> {
  const preview = await scope.call("session.preview", { sessions });
  if (preview.ok && preview.sessions.length === 0 && subject.kind === "session" && !subject.hasNode) {
    return { tone: "success", title: `“${subject.name}” had already ended.` };
  }

  if (ask === "unless-idle" && preview.ok && preview.sessions.every((session) => !session.busy)) {
    const report = await carryOut({});
    // An idle shell that ended cleanly needs no words: its node has left the canvas.
    return report.tone === "success" ? null : report;
  }

  const machines = sessions.map(({ machine }) => machine);
  const answer = await scope.confirmation.ask({ about: "sessions", subject, machines, preview });
  if (!answer) return null;
  return answer.sleep && preview.ok
    ? sleepSessions(scope, preview.sessions.filter(isOursToSleep), answer.sleep)
    : carryOut(answer.spare.length > 0 ? { spare: answer.spare } : {});
}

function endNamed(
  scope: Scope,
  subject: Subject,
  chosen: Named[],
  ask: Ending["ask"],
): Promise<Report | null> {
  return runEnding(scope, {
    subject,
    sessions: chosen.map(({ session }) => session),
    ask,
    async carryOut(choice) {
      const endings = chosen.map(async ({ session, name }) => ({
        name,
        reply: await scope.call("session.end", { session, ...choice }),
      }));
      return reportOnSessions("end", await Promise.all(endings));
    },
  });
}

export function endSessions(scope: Scope, chosen: Named[]): Promise<Report | null> {
  const [only] = chosen;
  if (!only || chosen.length > 1)
    return endNamed(scope, { kind: "sessions", count: chosen.length }, chosen, "always");
  const { nodes } = scope.supervisor.workspace.getState();
  const hasNode = nodes.some(
    ({ session }) => session.life === only.session.life && session.name === only.session.name,
  );
  return endNamed(scope, { kind: "session", name: only.name, hasNode }, chosen, "always");
}

export async function endNode(
  scope: Scope,
  { session, title }: Pick<CanvasNode, "session" | "title">,
): Promise<void> {
  // A finger slips, and on a phone the cross can pass for a way back to the list.
  const ask = isPhone() ? "always" : "unless-idle";
  const report = await endNamed(
    scope,
    { kind: "session", name: title, hasNode: true },
    [{ session, name: title }],
    ask,
  );
  if (report) scope.toasts.show(report);
}

/** A session as the lists show it, which may have no node. */
export async function endListed(scope: Scope, status: Status): Promise<void> {
  const node = scope.supervisor.nodeOf(status.nodeId);
  if (node) return endNode(scope, { session: status.ref, title: node.title });
  const report = await endSessions(scope, [{ session: status.ref, name: titleOf(status) }]);
  if (report) scope.toasts.show(report);
}

export async function deleteProject(scope: Scope, { id: projectId, name }: Project): Promise<void> {
  const nodes = scope.supervisor.workspace.getState().nodes.filter((node) => node.projectId === projectId);
  const sessions = nodes.map((node) => node.session);
  const report = await runEnding(scope, {
    subject: { kind: "project", name, nodeCount: nodes.length },
    sessions,
    ask: "unless-idle",
    carryOut: async (choice) =>
      reportOn(
        "delete",
        `“${name}”`,
        await scope.call("project.delete", { projectId, confirmed: sessions, ...choice }),
      ),
  });
  if (report) scope.toasts.show(report);
}
