import type { RunId, SessionRef } from "../../protocol/names.ts";
import { attempt } from "../../protocol/reply.ts";
import type { Closing } from "../../protocol/status.ts";
import { stillRunning } from "../machine/machine.ts";
import { judgeClosing, planClosing, type Which } from "../policy/closing.ts";
import type { Finishing } from "../sessions/finishing.ts";
import type { Fleet } from "../sessions/handle.ts";
import type { Reader } from "../sessions/reader.ts";
import type { SessionView, View } from "../sessions/view.ts";
import type { Store } from "../store/store.ts";
import type { Sleeps } from "./sleep.ts";

type Parts = Pick<Store, "layout" | "log"> & {
  machines: Fleet;
  reader: Reader;
  finishing: Finishing;
  sleeps: Sleeps;
};

/** On every machine. With `only`, for those runs alone. */
export async function readClosings(
  { layout, machines, reader }: Parts,
  which: Which,
  only?: ReadonlySet<RunId>,
): Promise<Closing[]> {
  const isAsked = ({ run }: SessionRef) => only?.has(run) ?? true;
  const plan = (view: View) => planClosing(view, which).filter(({ ref }) => isAsked(ref));
  const choose = (view: View) => plan(view).flatMap(({ ref, action }) => (action === "close" ? ref.run : []));
  const plans = machines
    .all()
    .filter(({ machine }) => layout.nodesOn(machine.id).some(({ session }) => isAsked(session)))
    .map(async (handle) => plan(await reader.verify(handle, await reader.read(handle, "judging"), choose)));
  return (await Promise.all(plans)).flat();
}

/** Closes by sleeping. A busy one is marked as finishing, and is closed by a later call. */
export async function runClosing(parts: Parts, which: Which, runs: RunId[], by: string): Promise<Closing[]> {
  const { machines, finishing, sleeps } = parts;
  const wasFinishing = new Set(finishing.runs());
  const plan = await readClosings(parts, which, new Set(runs));
  const busyAgain = new Set<RunId>();
  const objection = (session: SessionView) => {
    const { run } = session.ref;
    if (wasFinishing.has(run) && !finishing.has(run)) return "Its sleep was cancelled.";
    const { action, reason } = judgeClosing(session, which);
    if (action === "defer") busyAgain.add(run);
    return action === "close" ? null : reason;
  };
  const cause = { by, reason: which === "idle" ? "Sleep idle was chosen." : "Sleep all was chosen." };
  const request = { cause, objection, unlessAttached: which === "idle" };
  finishing.mark(
    plan.flatMap(({ ref: { run }, action }) => (action === "defer" && !wasFinishing.has(run) ? run : [])),
    by,
  );
  return Promise.all(
    plan.map(async (closing): Promise<Closing> => {
      const { ref, action } = closing;
      if (action !== "close") return closing;
      const sleep = await attempt(() => sleeps.sleep(machines.get(ref.machine), ref, request));
      if (sleep.ok) return closing;
      if (busyAgain.has(ref.run)) finishing.mark([ref.run], by);
      return { ...closing, action: busyAgain.has(ref.run) ? "defer" : "keep", reason: sleep.reason };
    }),
  );
}

/** Where no timer may read the table, it is read only when the turn has changed, or one of the members has ended. */
async function mayHaveFinished({ layout, machines, finishing }: Parts, run: RunId): Promise<boolean> {
  const node = layout.nodes().find(({ session }) => session.run === run);
  if (!node) return true;
  const { machine, observer, tracker } = machines.get(node.session.machine);
  if (machine.can.bePolled) return true;
  if (machine.link.state !== "up") return false;
  const members = observer.membersOf(run);
  const hasLostOne = (await stillRunning(machine, members)).length < members.length;
  return finishing.seeTurn(run, tracker.agentOf(run)?.turn ?? null) || hasLostOne;
}

/** Closes those that have finished meanwhile. One that can no longer be closed loses its mark, and the user is told. */
export async function closeFinished(parts: Parts): Promise<void> {
  const { finishing, machines, log } = parts;
  const due: RunId[] = [];
  for (const run of finishing.runs()) if (await mayHaveFinished(parts, run).catch(() => false)) due.push(run);
  // One may have been cancelled while a machine was being asked about another.
  const marked = due.filter((run) => finishing.has(run));
  const [first] = marked;
  if (!first) return;
  const closings = await runClosing(parts, "all", marked, finishing.askedBy(first));
  const isListed = ({ ref }: Closing) => machines.get(ref.machine).observer.listings?.[ref.socket].ok;
  const waiting = closings.flatMap((closing) =>
    closing.action === "defer" || !isListed(closing) ? closing.ref.run : [],
  );
  for (const closing of closings) {
    const { ref, title, reason, action } = closing;
    if (action !== "keep" || waiting.includes(ref.run) || !finishing.has(ref.run)) continue;
    finishing.noteLeftAwake(closing);
    log.add({
      ...ref,
      action: "keep",
      title,
      by: finishing.askedBy(ref.run),
      reason: `Sleep all left it awake. ${reason}`,
      bytes: null,
    });
  }
  finishing.unmark(marked.filter((run) => !waiting.includes(run)));
}
