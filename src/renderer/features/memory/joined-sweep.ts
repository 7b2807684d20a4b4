import type { Session } from "../../../protocol/sessions.ts";
import { isRemote } from "../../supervisor/machines.ts";
import { onceEach } from "../../window/joined-sessions.ts";
import { isViewer } from "../../window/reach.ts";
import type { Measurement } from "./use-measurements.ts";

/**
 * What is shown of one machine: the measurement of its leading side, with the sessions of every side, each once.
 * `sourceOf` tells whose a session is, and so where its ids may be sent.
 */
export type JoinedSweep = Measurement & {
  /** It stays the same whichever side leads. */
  key: string;
  all: Measurement[];
  sourceOf(session: Session): Measurement;
};

/** Figures lead, then what may still bring some. A viewer sees only a part, and a machine's own supervisor the most. */
function rankOf({ reply, isWithheld, side: { scope, machine } }: Measurement): number {
  const state = isWithheld ? 0 : reply?.ok ? 3 : reply ? 1 : 2;
  return state * 4 + (isViewer(scope) ? 0 : 2) + (isRemote(machine) ? 0 : 1);
}

/** For the measurements of one machine, in the order of their scopes. */
export function joinSweeps(all: Measurement[]): JoinedSweep {
  const lead = all.reduce((best, each) => (rankOf(each) > rankOf(best) ? each : best));
  const lists = onceEach(
    all.map(({ side }) => side.scope),
    all.map(({ reply }) => (reply?.ok ? reply.sessions : [])),
  );
  const sources = new Map(
    all.flatMap((each, index) => (lists[index] ?? []).map((session) => [session, each])),
  );
  return {
    ...lead,
    key: all[0]?.side.key ?? "",
    all,
    reply: lead.reply?.ok ? { ...lead.reply, sessions: [...sources.keys()] } : lead.reply,
    sweeping: all.some(({ sweeping }) => sweeping),
    cpu: new Map([...all, lead].flatMap(({ cpu }) => [...cpu])),
    sourceOf: (session) => sources.get(session) ?? lead,
  };
}
