import { formatBytes, plural, sumOrNull } from "../../protocol/format.ts";
import { identityOf } from "../../protocol/identity.ts";
import type { Outsider } from "../../protocol/outside.ts";
import { cautionsAmong, IMPORT_TERMS, nameOfOutsider } from "../../protocol/outside-text.ts";
import { type Report, reportOnFailure } from "../ui/Message.tsx";
import type { Scope } from "../window/scope.ts";
import { reportOnReceipt } from "./reports.ts";

/** Asks first. Null when the user declined. */
export async function bringIn(
  { call, confirmation, navigation }: Scope,
  machine: string,
  agents: Outsider[],
): Promise<Report | null> {
  const [only] = agents.length === 1 ? agents : [];
  const what = only ? `“${nameOfOutsider(only)}”` : plural(agents.length, "agent");
  const bytes = sumOrNull(agents.map(({ memoryBytes }) => memoryBytes));
  const agreed = await confirmation.ask({
    about: "import",
    machine,
    agents,
    title: `Bring in ${what}?`,
    summary: `${IMPORT_TERMS}${bytes === null ? "" : ` This gives back about ${formatBytes(bytes)}.`}`,
    cautions: cautionsAmong(agents),
    action: "Bring in",
  });
  if (!agreed) return null;

  const travelTo = navigation.travelLater();
  const reply = await call("outside.import", { machine, processes: agents.map(identityOf) });
  if (!reply.ok) return reportOnFailure(`Could not bring in ${what}`, reply);
  const refusals = reply.refused.map(({ pid, reason }) => {
    const agent = agents.find((each) => each.pid === pid);
    return only || !agent ? reason : `“${nameOfOutsider(agent)}” (${pid}): ${reason}`;
  });
  const [first] = reply.imported;
  if (!first) return { tone: "failure", title: `Could not bring in ${what}`, details: refusals };
  travelTo(first);
  // A key for a sleeping node would wake it.
  navigation.focusTerminal(null);
  if (refusals.length === 0) return reportOnReceipt(`Brought in ${what}`, reply);
  const report = reportOnReceipt(`Brought in ${reply.imported.length} of ${what}`, reply);
  return { ...report, tone: "warning", details: [...refusals, ...(report.details ?? [])] };
}
