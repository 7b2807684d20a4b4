import { groupBy } from "../../../../protocol/collections.ts";
import type { Session } from "../../../../protocol/sessions.ts";
import type { Report, Tone } from "../../../ui/Message.tsx";
import { nameOfSide, type Side } from "../../../window/joined-machines.ts";
import type { Scope } from "../../../window/scope.ts";
import type { Panel } from "./row-actions.ts";

export type Selectable = { key: string; side: Side; session: Session };

const WORST_FIRST: Tone[] = ["failure", "warning", "success", "quiet"];

const placeOf = (chosen: Selectable[]): string =>
  new Intl.ListFormat("en").format(new Set(chosen.map(({ side }) => nameOfSide(side))));

function joinReports(reports: Report[]): Report {
  return {
    tone: WORST_FIRST.find((tone) => reports.some((each) => each.tone === tone)) ?? "quiet",
    title: reports.map(({ title }) => title.replace(/\.?$/, ".")).join(" "),
    details: reports.flatMap(({ details = [] }) => details),
    more: { summary: "What ended", lines: reports.flatMap(({ more }) => more?.lines ?? []) },
  };
}

/** Each supervisor gets its own sessions, one after another, since each may ask. Declining one spares those after it too. */
export async function actOnSelected(
  { showResult }: Panel,
  selected: Selectable[],
  act: (scope: Scope, sessions: Session[]) => Promise<Report | null>,
): Promise<void> {
  const byScope = groupBy(selected, ({ side }) => side.scope);
  const reports: Report[] = [];
  const sides: Side[] = [];
  for (const [scope, own] of byScope) {
    const report = await act(
      scope,
      own.map(({ session }) => session),
    );
    if (!report) break;
    reports.push(byScope.size > 1 ? { ...report, title: `On ${placeOf(own)}: ${report.title}` } : report);
    sides.push(...own.map(({ side }) => side));
  }
  await showResult(reports.length > 1 ? joinReports(reports) : (reports[0] ?? null), sides);
}
