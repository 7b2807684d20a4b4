import { type Reply, unwrap } from "../../protocol/reply.ts";
import type { Session, Sweep } from "../../protocol/sessions.ts";
import { memberRows } from "../accounting/targets.ts";
import { breakdownOf, holdingsOf, largestFirst, servicesOf, straysOf } from "../accounting/totals.ts";
import type { Surveyed } from "../sessions/outside/survey.ts";
import { checkListings, listsBothSockets, memoryIn, type View } from "../sessions/view.ts";
import { problemsOf } from "../store/parse-settings.ts";
import { isRunning } from "../tmux/session.ts";
import { describeOutsiders } from "./import.ts";
import { pressureIn } from "./pressure.ts";
import { judgePass } from "./reaper.ts";
import { whyLossy, whyNotOurs } from "./spare.ts";

/** Joins what sessions hold with who claims them and why they are kept. Without a table, holdings are null. */
export function describeSessions(view: View, now: number): Session[] {
  const groups = view.account.ok ? view.account.groups : null;
  const counted = new Set(memberRows([...(groups?.values() ?? [])]).map(({ pid }) => pid));
  return [...judgePass(view, now)]
    .map(([session, verdict]): Session => {
      const { ref, claim, title, project, nodeId, lastActiveAt, agent, listed } = session;
      const facts = { name: ref.name, socket: ref.socket, ref, claim, title, project, nodeId, lastActiveAt };
      return Object.assign(
        facts,
        holdingsOf(groups?.get(ref.run), (pid) => counted.has(pid)),
        {
          agent: agent?.presence ?? null,
          turn: agent?.turn ?? null,
          exited: !isRunning(listed),
          attached: listed.clients > 0,
          verdict,
          sleepRefusal: whyNotOurs(session, "all") ?? whyLossy(session),
        },
      );
    })
    .sort(largestFirst);
}

/** All of a sweep but its sessions. Throws unless their list can be believed: an empty one only if both sockets said so. */
export function describeMachine(
  view: View,
  outside: Reply<{ surveyed: Surveyed[] }>,
  now: number,
): Omit<Sweep, "sessions"> {
  const missing = checkListings(view);
  const account = unwrap(view.account);
  const memory = memoryIn(view);
  const surveyed = outside.ok ? outside.surveyed : [];
  return {
    machine: view.machine.label,
    memory,
    pressure: pressureIn(view, now)?.reason ?? null,
    strays: listsBothSockets(view) ? straysOf(account, view.titles) : null,
    services: listsBothSockets(view) ? servicesOf(account, view.titles) : [],
    outside: outside.ok ? describeOutsiders(surveyed, now) : null,
    breakdown:
      listsBothSockets(view) && memory
        ? breakdownOf(account, memory, outside.ok ? surveyed.flatMap(({ tree }) => tree.rows) : null)
        : null,
    warnings: [
      ...missing,
      ...(view.memory.ok ? [] : [`The machine's memory could not be read. ${view.memory.reason}`]),
      ...(outside.ok || !listsBothSockets(view)
        ? []
        : [`The agents outside Moorage could not be read. ${outside.reason}`]),
      ...view.doubts,
      ...problemsOf(view.settings),
      ...(view.unrecorded ? [`The ledger could not be written: ${view.unrecorded}`] : []),
    ],
    sweptAt: now,
  };
}
