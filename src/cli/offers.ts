import type { Notice, Offer } from "../protocol/notices.ts";
import type { Check } from "../protocol/operations/machines.ts";
import { attempt } from "../protocol/reply.ts";
import { findMachine, type Target } from "./arguments.ts";
import { ask } from "./ask.ts";
import { printLines } from "./output.ts";
import { type Call, withSupervisor } from "./supervisor.ts";

export const howToMend = ({ host, relay }: Target): string =>
  `"moorage doctor --mend${host ? ` --host ${host}` : ""}${relay ? ` --relay ${relay}` : ""}" offers to do it.`;

const accept = ({ id }: Offer, target: Target): Promise<string> =>
  withSupervisor("write", async (call) => {
    const machine = await findMachine(call, target);
    const askerPid = target.relay === undefined ? process.pid : undefined;
    return (await call("doctor.mend", { machine, offerId: id, askerPid })).outcome;
  });

export type Mending = { checks: Check[]; mended: string[]; failures: string[] };

/** Asks once about each remedy that is offered. It checks again after each, since one may settle or uncover another. */
export async function mendOffered(runChecks: () => Promise<Check[]>, options: Target): Promise<Mending> {
  const mending: Mending = { checks: await runChecks(), mended: [], failures: [] };
  const asked = new Set<string>();
  const isDue = ({ offer }: Check) => offer && !asked.has(offer.id) && !(offer.optional && options.yes);
  for (;;) {
    const { offer, detail, remedy } = mending.checks.find(isDue) ?? {};
    if (!offer) return mending;
    asked.add(offer.id);
    if (!options.yes && !process.stdin.isTTY)
      throw new Error("Nothing was changed: there is no terminal to ask on. Pass --yes to go ahead.");
    if (!options.yes && !(await ask([`${detail} ${remedy}`], `${offer.action}?`))) continue;
    const done = await attempt(async () => ({ outcome: await accept(offer, options) }));
    if (done.ok) mending.mended.push(done.outcome);
    else mending.failures.push(done.reason);
    mending.checks = await runChecks();
  }
}

/** Null also if that cannot be told, which is for `doctor` to say: the command's own work is done. */
export async function machineRisk(call: Call, machine: string, anew = false): Promise<Notice | null> {
  const reply = await attempt(() => call("doctor.risk", { machine, anew }));
  return reply.ok ? reply.notice : null;
}

/** Asks at a terminal, and keeps a no so as not to ask again. Returns the warnings that remain. */
export async function offerRemedy(notice: Notice | null, target: Target, json: boolean): Promise<string[]> {
  const offer = notice?.offer;
  if (!notice || !offer) return [];
  const warning = `${notice.title}: ${notice.text} ${howToMend(target)}`;
  // A session that has only just started would hold up a move, with all the others asleep.
  const canAsk = !offer.putsToSleep && !json && process.stdin.isTTY && process.stdout.isTTY;
  const answer = canAsk ? await ask([`${notice.title}.`, notice.text], `${offer.action}?`) : null;
  if (answer === null) return [warning];
  const done = await attempt(async () => {
    if (answer) return { outcome: await accept(offer, target) };
    await withSupervisor("write", async (call) => {
      await call("doctor.risk", { machine: await findMachine(call, target), anew: true });
      await call("profile.dismissNotice", { noticeId: notice.id });
    });
    return { outcome: `Nothing was changed. ${howToMend(target)}` };
  });
  if (!done.ok) return [done.reason];
  printLines([done.outcome], process.stderr);
  return [];
}
