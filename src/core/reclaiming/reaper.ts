import type { Memory } from "../../protocol/memory.ts";
import type { NamedVerdict, Verdict } from "../../protocol/reclaiming.ts";
import { attempt } from "../../protocol/reply.ts";
import { sleepSession } from "../lifecycle/sleep.ts";
import { type Conditions, judgePass, whyKept } from "../policy/reaper.ts";
import type { Candidate } from "../policy/spare.ts";
import { candidatesOf, checkTranscripts } from "../sessions/candidates.ts";
import { reaperEntries } from "../sessions/links.ts";
import { checkListings } from "../sessions/listings.ts";
import type { MachineHandle } from "../sessions/machines.ts";
import { CHEAP, type Observation } from "../sessions/observer.ts";
import type { Core } from "../supervisor/core.ts";
import { noteReaped } from "./reaped.ts";

export function whyPaused(core: Core, { machine }: MachineHandle): string | null {
  const { broken, values, overridden } = core.settings.read();
  if (broken) return `The reaper is paused: ${broken}`;
  if (machine.link && reaperEntries(core, machine).length === 0)
    return `The reaper is not turned on for ${machine.label}: see reaper.machines.`;
  return values["reaper.enabled"]
    ? null
    : `The reaper is turned off by ${overridden["reaper.enabled"] ?? "reaper.enabled"}.`;
}

export function conditionsOn(core: Core, handle: MachineHandle, memory: Memory | null): Conditions {
  core.activity.heartbeat();
  const now = core.clock.now();
  return {
    now,
    settings: core.settings.values,
    memory,
    warningForMs: now - (handle.observer.warningSince ?? now),
    paused: whyPaused(core, handle),
  };
}

export const judgeObserved = (
  core: Core,
  handle: MachineHandle,
  observation: Observation,
): Map<Candidate, Verdict> =>
  judgePass(
    candidatesOf(core, handle, observation),
    conditionsOn(core, handle, observation.memory.ok ? observation.memory.memory : null),
  );

/** The verdicts that a pass acts on. A session whose transcript is missing gives way to the next. */
export async function reaperVerdicts(
  core: Core,
  handle: MachineHandle,
  given?: Observation,
): Promise<NamedVerdict[]> {
  const [observation] = await Promise.all([
    given ?? handle.observer.observe(CHEAP),
    core.claims.refresh(handle.machine.id),
  ]);
  checkListings(observation);
  await handle.tracker.refresh();
  const checked = new Set<string>();
  for (;;) {
    const verdicts = [...judgeObserved(core, handle, observation)];
    const unchecked = verdicts.flatMap(([{ ref, agent }, { action }]) =>
      action === "sleep" && agent && !checked.has(ref.life) ? ref.life : [],
    );
    if (unchecked.length === 0)
      return verdicts.map(([{ ref, title }, verdict]) => ({ name: ref.name, title, ref, ...verdict }));
    for (const life of unchecked) checked.add(life);
    await checkTranscripts(handle, unchecked);
  }
}

/** One pass. Its verdicts tell what really happened. */
export function reap(core: Core, handle: MachineHandle, given?: Observation): Promise<NamedVerdict[]> {
  return core.sessionQueue.run(`reaper on ${handle.machine.id}`, async () => {
    const verdicts = await reaperVerdicts(core, handle, given);
    const objection = (session: Candidate) =>
      whyPaused(core, handle) ?? whyKept(session, conditionsOn(core, handle, null));
    return Promise.all(
      verdicts.map(async (verdict): Promise<NamedVerdict> => {
        const { action, ref, reason } = verdict;
        if (action === "keep") return verdict;
        const sleep = await attempt(() =>
          sleepSession(core, ref, { cause: { by: "the reaper", reason }, objection, unlessAttached: true }),
        );
        if (!sleep.ok) return { ...verdict, action: "keep", reason: sleep.reason };
        noteReaped(core, ref);
        return verdict;
      }),
    );
  });
}

/** Whether a pass could take anything, judged without a process table. */
export async function mayReap(core: Core, handle: MachineHandle): Promise<boolean> {
  const [listings, { memory }] = await Promise.all([handle.observer.list(), handle.observer.readMemory()]);
  const blind: Observation = {
    listings,
    memory: { ok: false, reason: "" },
    account: { ok: false, reason: "" },
    unrecorded: null,
    order: 0,
  };
  const hopeful = candidatesOf(core, handle, blind).map((session) => ({ ...session, uninspected: null }));
  return [...judgePass(hopeful, conditionsOn(core, handle, memory)).values()].some(
    ({ action }) => action === "sleep",
  );
}
