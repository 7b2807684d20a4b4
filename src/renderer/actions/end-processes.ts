import { withDescendants } from "../../protocol/family.ts";
import { plural } from "../../protocol/format.ts";
import { identityKey, identityOf } from "../../protocol/identity.ts";
import type { ProcessIdentity } from "../../protocol/names.ts";
import type { Process, Session } from "../../protocol/sessions.ts";
import { asTree } from "../supervisor/process-tree.ts";
import type { Report } from "../ui/Message.tsx";
import type { Scope } from "../window/scope.ts";
import { describeReturn, originsOf, portCautions } from "./end-wording.ts";
import { reportOn, reportOnProcesses } from "./reports.ts";

/** Looks again first, since the strays below the chosen ones end too, and there may be new ones. */
export async function endStrays(
  { call, confirmation }: Scope,
  machine: string,
  chosen: Process[],
): Promise<Report | null> {
  const sweep = await call("machine.sweep", { machine });
  if (!sweep.ok) return reportOn("end", plural(chosen.length, "stray"), sweep);
  if (sweep.strays === null) {
    return { tone: "failure", title: "Nothing was ended", details: ["Strays could not be measured."] };
  }
  const processes = [...withDescendants([...sweep.strays, ...sweep.services], chosen)];
  if (processes.length === 0) {
    return { tone: "success", title: `${chosen.length === 1 ? "It" : "They"} had already ended.` };
  }

  const chosenKeys = new Set(chosen.map(identityKey));
  const below = processes.filter((process) => !chosenKeys.has(identityKey(process))).length;
  const what = plural(processes.length, "stray");
  const reach =
    below > 0
      ? `That includes ${plural(below, "stray")} below what you chose.`
      : "Ending a stray also ends the strays below it.";
  const doubts = new Set(processes.flatMap(({ doubt }) => doubt ?? []));
  const origins = originsOf([...sweep.strays, ...sweep.services]);
  const [origin, ...more] = new Set(processes.map(({ run }) => origins.get(run)));
  const answer = await confirmation.ask({
    about: "processes",
    machine,
    title: `End ${what} of ${more.length > 0 ? `${more.length + 1} sessions` : `“${origin}”`}?`,
    summary: `${describeReturn(processes)} ${reach}`,
    action: `End ${what}`,
    processes,
    cautions: [...doubts, ...portCautions(processes)],
  });
  if (!answer) return null;
  const request = {
    machine,
    kind: "strays",
    processes: processes.map(identityOf),
    named: doubts.size > 0,
  } as const;
  return reportOnProcesses(what, await call("process.end", request));
}

export async function endMember(
  { confirmation, call, supervisor }: Scope,
  process: Process,
  session: Session,
) {
  const { machine } = session.ref;
  const members = session.processes ?? [];
  const below = withDescendants(members, [process]).size - 1;
  const holdsPane = !process.leftTree && asTree(members).some((at) => at.process === process && !at.parent);
  const what = `“${process.program}” in “${supervisor.nameOf(session)}”`;
  const reach = below > 0 ? `, not the ${plural(below, "process", "processes")} below it` : "";
  const answer = await confirmation.ask({
    about: "processes",
    machine,
    title: `End ${what}?`,
    summary: `${describeReturn([process])} Only this process is signalled${reach}.`,
    action: "End process",
    processes: [process],
    cautions: [
      ...(holdsPane ? ["It is a pane’s own process. The pane ends with it, and so may the session."] : []),
      ...(process.doubt ? [process.doubt] : []),
      ...portCautions([process]),
    ],
  });
  if (!answer) return null;
  const reply = await call("process.end", { machine, kind: "members", processes: [identityOf(process)] });
  return reportOnProcesses(what, reply);
}

/** Ends a process that is known only by its identity, be it a member or a stray by now. */
export async function endByIdentity(
  scope: Scope,
  machine: string,
  identity: ProcessIdentity,
): Promise<Report | null> {
  const sweep = await scope.call("machine.sweep", { machine });
  if (!sweep.ok) return reportOn("end", `process ${identity.pid}`, sweep);
  const isIt = (process: Process) => identityKey(process) === identityKey(identity);
  for (const session of sweep.sessions) {
    const member = session.processes?.find(isIt);
    if (member) return endMember(scope, member, session);
  }
  const stray = sweep.strays?.find(isIt);
  if (stray) return endStrays(scope, machine, [stray]);
  const details = [`Process ${identity.pid} has ended, or could not be measured.`];
  return { tone: "warning", title: "Nothing was ended", details };
}
