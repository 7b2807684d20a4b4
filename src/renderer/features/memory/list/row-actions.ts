import type { Outsider } from "../../../../protocol/outside.ts";
import type { Process, Session } from "../../../../protocol/sessions.ts";
import type { CanvasNode } from "../../../../protocol/workspace.ts";
import { endSessions } from "../../../actions/end.ts";
import { endMember, endStrays } from "../../../actions/end-processes.ts";
import { bringIn } from "../../../actions/import.ts";
import { sleepSession, sleepSessions } from "../../../actions/sleep.ts";
import { adopt } from "../../../actions/start.ts";
import { type Report, reportOnFailure } from "../../../ui/Message.tsx";
import type { Side } from "../../../window/joined-machines.ts";

export type RowActions = ReturnType<typeof rowActions>;

export type Panel = {
  onTravel(): void;
  refresh(sides: Side[]): void;
  /** Also measures those machines again. A null report means that the user declined. */
  showResult(report: Report | null, sides: Side[]): Promise<void>;
};

/** Every action goes to its row's own supervisor and machine, whichever project is active. */
export function rowActions(side: Side, { onTravel, refresh, showResult }: Panel) {
  const { scope, machine } = side;
  const show = async (work: Promise<Report | null>) => showResult(await work, [side]);

  async function adoptInPanel(session: Session): Promise<Report> {
    const name = scope.supervisor.nameOf(session);
    const travelTo = scope.navigation.travelLater();
    const adopted = await adopt(scope, session.ref);
    if (!adopted.ok) return reportOnFailure(`Could not adopt “${name}”`, adopted);
    travelTo(adopted);
    // The keyboard stays with the panel, where there may be more orphans to see to.
    scope.navigation.focusTerminal(null);
    return { tone: "success", title: `“${name}” is now on the canvas.` };
  }

  return {
    travel(node: CanvasNode) {
      onTravel();
      scope.navigation.travelToNode(node);
    },
    refresh: () => refresh([side]),
    adopt: (session: Session) => show(adoptInPanel(session)),
    sleep: (session: Session) => show(sleepSession(scope, session)),
    /** Never forced. */
    sleepAll: (chosen: Session[]) => show(sleepSessions(scope, chosen, false)),
    end: (session: Session) => show(endSessions(scope, [session])),
    endMember: (process: Process, session: Session) => show(endMember(scope, process, session)),
    bringIn: (agents: Outsider[]) => show(bringIn(scope, machine, agents)),
    endStrays: (strays: Process[]) => show(endStrays(scope, machine, strays)),
  };
}
