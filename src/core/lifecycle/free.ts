import PQueue from "p-queue";
import { formatBytes } from "../../protocol/format.ts";
import { bytesOf, mergeReceipts } from "../../protocol/receipts.ts";
import { attempt } from "../../protocol/reply.ts";
import type { FreeOutcome } from "../../protocol/sessions.ts";
import type { FreeStep } from "../../protocol/verdicts.ts";
import { agentsLeftAlone, offerImports, planFree, type Wish } from "../policy/free-plan.ts";
import { describeOutsiders } from "../policy/import.ts";
import { whySpared } from "../policy/spare.ts";
import type { MachineHandle } from "../sessions/handle.ts";
import type { Reader } from "../sessions/reader.ts";
import { checkListings, type View } from "../sessions/view.ts";
import type { Layout } from "../store/layout.ts";
import type { Cause } from "../store/ledger.ts";
import type { Clock } from "../support/clock.ts";
import { type ChosenParts, endChosen } from "./end-chosen.ts";
import type { Imports } from "./outside/imports.ts";
import { notSlept, SLEEPS_AT_ONCE, type SleepRequest, type Sleeps } from "./sleep.ts";

/** Every safe step. Those that are ticked reach the amount, or come as near to it as can be. */
export async function readFreePlan(
  { reader, clock }: { reader: Reader; clock: Clock },
  handle: MachineHandle,
  wish: Wish,
) {
  const [first, outside] = await Promise.all([
    reader.read(handle, "full"),
    attempt(async () => ({ surveyed: await handle.outside.read("all") })),
  ]);
  const warnings = checkListings(first);
  if (!outside.ok && warnings.length === 0)
    warnings.push(`The agents outside Moorage could not be read. ${outside.reason}`);
  const plan = (view: View) => planFree(view, wish, clock.now());
  const view = await reader.verify(handle, first, (each) =>
    plan(each).flatMap((step) => (step.action === "sleep" ? step.session.run : [])),
  );
  const steps = [
    ...plan(view),
    ...offerImports(outside.ok ? describeOutsiders(outside.surveyed, clock.now()) : []),
  ];
  const expectedBytes = bytesOf(steps.filter(({ ticked }) => ticked));
  const shortfall =
    expectedBytes < wish.bytes
      ? `Only ${formatBytes(expectedBytes)} of ${formatBytes(wish.bytes)} can be freed safely.`
      : null;
  return { steps, expectedBytes, shortfall, leftAlone: agentsLeftAlone(view), warnings };
}

type Request = { cause: Cause; signal: AbortSignal; done(outcome: FreeOutcome): void };

/** Each step is judged again as it is done, and one that is refused then does not stop the others. */
export async function free(
  parts: ChosenParts & { layout: Layout; sleeps: Sleeps; imports: Imports },
  handle: MachineHandle,
  steps: FreeStep[],
  { cause, signal, done }: Request,
): Promise<FreeOutcome[]> {
  const request: SleepRequest = {
    cause: { ...cause, reason: "Memory was to be freed." },
    objection: (session, { settings }) => whySpared(session, settings.values["reaper.scope"]),
    unlessAttached: true,
  };
  const carryOut = (step: Exclude<FreeStep, { action: "import" }>) =>
    step.action === "sleep"
      ? parts.sleeps.sleep(handle, step.session, request).catch(notSlept(parts.layout.mention(step.session)))
      : endChosen(parts, handle, { kind: "strays", processes: step.processes }, cause);
  // One step at first and one more after each, so that a long plan is quick and a short one can be stopped.
  const queue = new PQueue({ concurrency: 1 });
  const tasks = steps
    .filter((step) => step.action !== "import")
    .map((step) => async () => {
      if (signal.aborted) return [];
      const outcome = { step, reply: await attempt(() => carryOut(step)) };
      done(outcome);
      queue.concurrency = Math.min(SLEEPS_AT_ONCE, queue.concurrency + 1);
      return [outcome];
    });
  const outcomes: FreeOutcome[] = (await queue.addAll(tasks)).flat();
  const outside = steps.filter((step) => step.action === "import");
  if (outside.length === 0 || signal.aborted) return outcomes;
  await parts.imports.bringIn(
    handle,
    outside.map(({ agent }) => agent),
    {
      cause,
      signal,
      done({ pid, reply }) {
        const step = outside.find(({ agent }) => agent.pid === pid);
        if (!step) return;
        const outcome = {
          step,
          reply: reply.ok ? { ok: true as const, ...mergeReceipts([reply]) } : reply,
        };
        outcomes.push(outcome);
        done(outcome);
      },
    },
  );
  return outcomes;
}
