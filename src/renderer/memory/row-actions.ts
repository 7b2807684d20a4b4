import type { Session } from "../../protocol/sessions.ts";
import { call } from "../connection/connection.ts";
import { endMember, endStrays } from "../ending/process-requests.ts";
import { endSessions } from "../ending/requests.ts";
import { sleepSession, sleepSessions } from "../sleep/requests.ts";
import type { Report } from "../ui/Message.tsx";
import { activeProjectOn, travelTo, useNavigation } from "../workspace/navigation.ts";
import type { RowActions } from "./list/actions.ts";
import { nameOf } from "./list/view.ts";

type Panel = {
  onTravel(): void;
  refresh(machine: string): void;
  /** Also measures those machines again. A null report means that the user declined. */
  showResult(report: Report | null, machines: string[]): Promise<void>;
};

/** Every action goes to its row's own machine, whichever project is active. */
export function rowActions({ onTravel, refresh, showResult }: Panel): RowActions {
  const machinesOf = (sessions: Session[]) => [...new Set(sessions.map(({ ref }) => ref.machine))];
  const act = async (machines: string[], work: Promise<Report | null>) => showResult(await work, machines);

  async function adopt(session: Session): Promise<Report> {
    const name = nameOf(session);
    const projectId = activeProjectOn(session.ref.machine)?.id;
    const adopted = await call("session.adopt", { session: session.ref, projectId });
    if (!adopted.ok)
      return { tone: "failure", title: `Could not adopt “${name}”`, details: [adopted.reason] };
    travelTo(adopted);
    // The keyboard stays with the panel, where there may be more orphans to see to.
    useNavigation.setState({ focusNodeId: null });
    return { tone: "success", title: `“${name}” is now on the canvas.` };
  }

  return {
    travel(node) {
      onTravel();
      travelTo({ nodeId: node.id, projectId: node.projectId });
    },
    refresh,
    adopt: (session) => act(machinesOf([session]), adopt(session)),
    sleep: (session) => act(machinesOf([session]), sleepSession(session.ref, nameOf(session))),
    sleepAll: (chosen) => act(machinesOf(chosen), sleepSessions(chosen, "asked")),
    end: (chosen) =>
      act(machinesOf(chosen), endSessions(chosen.map((one) => ({ session: one.ref, name: nameOf(one) })))),
    endMember: (process, { ref, processes }) =>
      act([ref.machine], endMember(ref.machine, process, processes ?? [])),
    endStrays: (machine, strays) => act([machine], endStrays(machine, strays)),
  };
}
