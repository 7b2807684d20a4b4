import type { Outsider } from "../../../../protocol/outside.ts";
import type { Process, Session } from "../../../../protocol/sessions.ts";
import type { CanvasNode } from "../../../../protocol/workspace.ts";
import { endSessions } from "../../../actions/end.ts";
import { endMember, endStrays } from "../../../actions/end-processes.ts";
import { bringIn } from "../../../actions/import.ts";
import { sleepSession, sleepSessions } from "../../../actions/sleep.ts";
import { adopt } from "../../../actions/start.ts";
import { titleOf } from "../../../supervisor/status.ts";
import { type Report, reportOnFailure } from "../../../ui/Message.tsx";
import type { Scope } from "../../../window/scope.ts";

export type RowActions = ReturnType<typeof rowActions>;

type Panel = {
  onTravel(): void;
  refresh(machine: string): void;
  /** Also measures those machines again. A null report means that the user declined. */
  showResult(report: Report | null, machines: string[]): Promise<void>;
};

/** Every action goes to its row's own machine, whichever project is active. */
export function rowActions(scope: Scope, { onTravel, refresh, showResult }: Panel) {
  const actOn = async (sessions: Session[], work: Promise<Report | null>) =>
    showResult(await work, [...new Set(sessions.map(({ ref }) => ref.machine))]);

  async function adoptInPanel(session: Session): Promise<Report> {
    const name = titleOf(session);
    const adopted = await adopt(scope, session.ref);
    if (!adopted.ok) return reportOnFailure(`Could not adopt “${name}”`, adopted);
    scope.navigation.travelTo(adopted);
    // The keyboard stays with the panel, where there may be more orphans to see to.
    scope.navigation.focusTerminal(null);
    return { tone: "success", title: `“${name}” is now on the canvas.` };
  }

  return {
    travel(node: CanvasNode) {
      onTravel();
      scope.navigation.travelToNode(node);
    },
    refresh,
    adopt: (session: Session) => actOn([session], adoptInPanel(session)),
    sleep: (session: Session) => actOn([session], sleepSession(scope, session)),
    /** Never forced. */
    sleepAll: (chosen: Session[]) => actOn(chosen, sleepSessions(scope, chosen, false)),
    end: (chosen: Session[]) => actOn(chosen, endSessions(scope, chosen)),
    endMember: (process: Process, session: Session) => actOn([session], endMember(scope, process, session)),
    bringIn: async (machine: string, agents: Outsider[]) =>
      showResult(await bringIn(scope, machine, agents), [machine]),
    endStrays: async (machine: string, strays: Process[]) =>
      showResult(await endStrays(scope, machine, strays), [machine]),
  };
}
