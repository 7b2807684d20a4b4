import { attempt } from "../../protocol/reply.ts";
import type { NamedVerdict } from "../../protocol/verdicts.ts";
import { judgePass, mayReap, whyKept, whyPaused } from "../policy/reaper.ts";
import type { MachineHandle } from "../sessions/handle.ts";
import type { Reader } from "../sessions/reader.ts";
import { checkListings, type SessionView, type View } from "../sessions/view.ts";
import type { Layout } from "../store/layout.ts";
import type { Clock } from "../support/clock.ts";
import { noteReaped } from "./reaped.ts";
import type { Sleeps } from "./sleep.ts";

export type ReaperParts = { layout: Layout; reader: Reader; sleeps: Sleeps; clock: Clock };

/** The verdicts that a pass acts on. */
export async function reaperVerdicts(
  { reader, clock }: Pick<ReaperParts, "reader" | "clock">,
  handle: MachineHandle,
  given?: View,
): Promise<NamedVerdict[]> {
  const first = given ?? (await reader.read(handle, "quick"));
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
    whyPaused(view) ?? whyKept(session, view.settings.values, clock.now());
  const carryOut = async (verdict: NamedVerdict): Promise<NamedVerdict> => {
    const { action, ref, reason } = verdict;
    if (action === "keep") return verdict;
    const request = { cause: { by: "the reaper", reason }, objection, unlessAttached: true };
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
