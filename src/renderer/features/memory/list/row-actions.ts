import type { Process, Session } from "../../../../protocol/sessions.ts";
import type { CanvasNode } from "../../../../protocol/workspace.ts";
import { endSessions } from "../../../actions/end.ts";
import { endMember, endStrays } from "../../../actions/end-processes.ts";
import { sleepSession, sleepSessions } from "../../../actions/sleep.ts";
import { adopt } from "../../../actions/start.ts";
import { titleOf } from "../../../supervisor/status.ts";
import { type Report, reportOnFailure } from "../../../ui/Message.tsx";
import type { Scope } from "../../../window/scope.ts";

export type RowActions = {
  travel(node: CanvasNode): void;
  adopt(session: Session): Promise<void>;
  sleep(session: Session): Promise<void>;
  /** Never forced. */
  sleepAll(sessions: Session[]): Promise<void>;
  refresh(machine: string): void;
  end(sessions: Session[]): Promise<void>;
  endMember(process: Process, session: Session): Promise<void>;
  endStrays(machine: string, strays: Process[]): Promise<void>;
};

type Panel = {
  onTravel(): void;
  refresh(machine: string): void;
  /** Also measures those machines again. A null report means that the user declined. */
  showResult(report: Report | null, machines: string[]): Promise<void>;
};

/** Every action goes to its row's own machine, whichever project is active. */
export function rowActions(scope: Scope, { onTravel, refresh, showResult }: Panel): RowActions {
  const machinesOf = (sessions: Session[]) => [...new Set(sessions.map(({ ref }) => ref.machine))];
  const act = async (machines: string[], work: Promise<Report | null>) => showResult(await work, machines);

  async function adoptInPanel(session: Session): Promise<Report> {
    const name = titleOf(session);
    const adopted = await adopt(scope, session.ref);
    if (!adopted.ok) return reportOnFailure(`Could not adopt “${name}”`, adopted);
    // The keyboard stays with the panel, where there may be more orphans to see to.
    scope.navigation.focusTerminal(null);
    return { tone: "success", title: `“${name}” is now on the canvas.` };
  }

  return {
    travel(node) {
      onTravel();
      scope.navigation.travelToNode(node);
    },
    refresh,
    adopt: (session) => act(machinesOf([session]), adoptInPanel(session)),
    sleep: (session) => act(machinesOf([session]), sleepSession(scope, session.ref, titleOf(session))),
    sleepAll: (chosen) => act(machinesOf(chosen), sleepSessions(scope, chosen, "asked")),
    end: (chosen) =>
      act(
        machinesOf(chosen),
        endSessions(
          scope,
          chosen.map((one) => ({ session: one.ref, name: titleOf(one) })),
        ),
      ),
    endMember: (process, { ref, processes }) =>
      act([ref.machine], endMember(scope, ref.machine, process, processes ?? [])),
    endStrays: (machine, strays) => act([machine], endStrays(scope, machine, strays)),
  };
}
