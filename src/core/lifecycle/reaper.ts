import { formatBytes, plural, sumOrNull } from "../../protocol/format.ts";
import type { SessionRef } from "../../protocol/names.ts";
import type { Notice } from "../../protocol/notices.ts";
import { attempt } from "../../protocol/reply.ts";
import type { NamedVerdict } from "../../protocol/verdicts.ts";
import { judgePass, mayReap, PRESSED_GRACE_MS, THE_REAPER, whyKept, whyPaused } from "../policy/reaper.ts";
import type { MachineHandle } from "../sessions/handle.ts";
import type { Reader } from "../sessions/reader.ts";
import { checkListings, type SessionView, type View } from "../sessions/view.ts";
import type { Layout } from "../store/layout.ts";
import type { Clock } from "../support/clock.ts";
import type { Sleeps } from "./sleep.ts";

export type ReaperParts = { layout: Layout; reader: Reader; sleeps: Sleeps; clock: Clock };

/** The verdicts that a pass acts on. */
export async function reaperVerdicts(
  { reader, clock }: Pick<ReaperParts, "reader" | "clock">,
  handle: MachineHandle,
  given?: View,
): Promise<NamedVerdict[]> {
  const first = given ?? (await reader.read(handle, "judging"));
  checkListings(first);
  const judge = (view: View) =>
    [...judgePass(view, clock.now())].map(([{ ref, title }, verdict]) => ({
      name: ref.name,
      title,
      ref,
      ...verdict,
    }));
  const choose = (view: View) =>
    judge(view).flatMap(({ ref, action }) => (action === "sleep" ? ref.run : []));
  return judge(await reader.verify(handle, first, choose));
}

/** One pass. Its verdicts tell what really happened. */
export function reap(parts: ReaperParts, handle: MachineHandle, given?: View): Promise<NamedVerdict[]> {
  const { layout, sleeps, clock } = parts;
  const objection = (session: SessionView, view: View) =>
    whyPaused(view) ?? whyKept(session, view.settings.values, clock.now(), PRESSED_GRACE_MS.budget);
  const carryOut = async (verdict: NamedVerdict): Promise<NamedVerdict> => {
    const { action, ref, reason } = verdict;
    if (action === "keep") return verdict;
    const request = { cause: { by: THE_REAPER, reason }, objection, unlessAttached: true };
    const sleep = await attempt(() => sleeps.sleep(handle, ref, request));
    if (!sleep.ok) return { ...verdict, action: "keep", reason: sleep.reason };
    noteReaped(layout, ref);
    return verdict;
  };
  return handle.queue.run("reaper", async () =>
    Promise.all((await reaperVerdicts(parts, handle, given)).map(carryOut)),
  );
}

/** With the watch off, the reaper reads a process table only when it is about to act. */
export async function reapUnwatched(parts: ReaperParts, handle: MachineHandle): Promise<void> {
  if (mayReap(await parts.reader.read(handle, "listing"), parts.clock.now())) await reap(parts, handle);
}

/** Stored, so that a window opened after a night under the daemon is told too. */
const UNTOLD = "reaped-untold";

const untold = (layout: Layout): string[] => JSON.parse(layout.meta(UNTOLD) ?? "[]");

const untoldNodes = (layout: Layout) => {
  const ids = new Set(untold(layout));
  return layout.nodes().filter(({ id, sleep }) => ids.has(id) && sleep?.by === THE_REAPER);
};

/** By name, since an orphan got a new run when it was adopted. */
function noteReaped(layout: Layout, { machine, socket, name }: SessionRef): void {
  const nodes = layout
    .nodes()
    .filter(
      ({ session }) => session.machine === machine && session.socket === socket && session.name === name,
    );
  layout.setMeta(UNTOLD, JSON.stringify([...untoldNodes(layout), ...nodes].map(({ id }) => id)));
}

export const forgetReaped = (layout: Layout): void => layout.setMeta(UNTOLD, "[]");

export function reapedNotice(layout: Layout): Notice | null {
  const nodes = untoldNodes(layout);
  if (nodes.length === 0) return null;
  const bytes = sumOrNull(nodes.map(({ sleep }) => sleep?.bytes ?? null));
  return {
    id: "reaped",
    title: `The reaper put ${plural(nodes.length, "session")} to sleep`,
    text: `${bytes === null ? "" : `That gave back ${formatBytes(bytes)}. `}Each wakes where it left off.`,
    wake: nodes.map((node) => ({ nodeId: node.id, title: layout.nameOf(node) })),
  };
}
