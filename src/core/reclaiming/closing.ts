import type { SessionRef } from "../../protocol/names.ts";
import { attempt } from "../../protocol/reply.ts";
import type { Closing } from "../../protocol/status.ts";
import { sleepSession } from "../lifecycle/sleep.ts";
import { stillRunning } from "../machine/machine.ts";
import { judgeClosing } from "../policy/closing.ts";
import type { Candidate } from "../policy/spare.ts";
import { candidatesOf, checkTranscripts } from "../sessions/candidates.ts";
import type { MachineHandle } from "../sessions/machines.ts";
import { CHEAP } from "../sessions/observer.ts";
import type { Core } from "../supervisor/core.ts";

type Which = "idle" | "all";

async function planOn(
  core: Core,
  handle: MachineHandle,
  which: Which,
  only?: ReadonlySet<string>,
): Promise<Closing[]> {
  const { id, label } = handle.machine;
  const nodes = core.layout
    .nodes()
    .filter((node) => node.session.machine === id && (only?.has(node.session.life) ?? true));
  if (nodes.length === 0) return [];
  const observation = await handle.observer.observe(CHEAP);
  const unreachable = nodes.flatMap(({ session, title }): Closing[] => {
    const listing = observation.listings[session.socket];
    return listing.ok
      ? []
      : [{ ref: session, title, machine: label, action: "keep", reason: listing.reason }];
  });
  if (unreachable.length < nodes.length) await handle.tracker.refresh();

  const lives = new Set(nodes.map(({ session }) => session.life));
  const judge = () =>
    candidatesOf(core, handle, observation)
      .filter(({ ref }) => lives.has(ref.life))
      .map((session) => ({
        ref: session.ref,
        title: session.title,
        machine: label,
        ...judgeClosing(session, which),
      }));
  await checkTranscripts(
    handle,
    judge().flatMap(({ ref, action }) => (action === "close" ? ref.life : [])),
  );
  return [...judge(), ...unreachable];
}

export async function planClosing(core: Core, which: Which, only?: ReadonlySet<string>): Promise<Closing[]> {
  return (await Promise.all(core.machines.all().map((handle) => planOn(core, handle, which, only)))).flat();
}

/** Closes by sleeping. A busy one is marked as finishing, and is closed by a later call. */
export async function runClosing(
  core: Core,
  which: Which,
  sessions: Pick<SessionRef, "life">[],
  by: string,
): Promise<Closing[]> {
  const wasFinishing = new Set(core.finishing.lives());
  const plan = await planClosing(core, which, new Set(sessions.map(({ life }) => life)));
  const objection = (session: Candidate) => {
    const { life } = session.ref;
    if (wasFinishing.has(life) && !core.finishing.has(life)) return "Closing it was cancelled.";
    const { action, reason } = judgeClosing(session, which);
    return action === "close" ? null : reason;
  };
  const cause = { by, reason: which === "idle" ? "Close idle was chosen." : "Close all was chosen." };
  return Promise.all(
    plan.map(async (closing): Promise<Closing> => {
      const { ref, action } = closing;
      if (action === "defer" && !wasFinishing.has(ref.life)) core.finishing.mark(ref.life, by);
      if (action !== "close") return closing;
      const sleep = await attempt(() =>
        sleepSession(core, ref, { cause, objection, unlessAttached: which === "idle" }),
      );
      return sleep.ok ? closing : { ...closing, action: "keep", reason: sleep.reason };
    }),
  );
}

/** An SSH machine's table is read again only when the turn has changed, or one of the members has ended. */
async function mayHaveFinished(core: Core, life: string): Promise<boolean> {
  const node = core.layout.nodes().find(({ session }) => session.life === life);
  const handle = node && core.machines.get(node.session.machine);
  if (!handle?.machine.link) return true;
  if (handle.machine.link.state !== "up") return false;
  const members = handle.observer.membersOf(life);
  const hasLostOne = (await stillRunning(handle.machine, members)).length < members.length;
  return core.finishing.seeTurn(life, handle.tracker.agentOf(life)?.turn ?? null) || hasLostOne;
}

/** Closes those that have finished meanwhile. One that can no longer be closed loses its mark. */
export async function closeFinished(core: Core): Promise<void> {
  const due: string[] = [];
  for (const life of core.finishing.lives())
    if (await mayHaveFinished(core, life).catch(() => false)) due.push(life);
  // One may have been cancelled while a machine was being asked about another.
  const marked = due.filter((life) => core.finishing.has(life));
  const [first] = marked;
  if (!first) return;
  const closings = await runClosing(
    core,
    "all",
    marked.map((life) => ({ life })),
    core.finishing.askedBy(first),
  );
  const waiting = closings.flatMap(({ ref, action }) => (action === "defer" ? ref.life : []));
  core.finishing.unmark(marked.filter((life) => !waiting.includes(life)));
}
