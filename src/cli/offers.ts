import type { Notice, Offer } from "../protocol/notices.ts";
import type { Check } from "../protocol/operations.ts";
import { attempt } from "../protocol/reply.ts";
import { ask } from "./ask.ts";
import { printLines } from "./output.ts";
import { type Call, withSupervisor } from "./supervisor.ts";
import { findMachine, type Target } from "./target.ts";

export const howToMend = ({ host }: Target): string =>
  `"moorage doctor --mend${host === undefined ? "" : ` --host ${host}`}" offers to do it.`;

const accept = ({ id }: Offer, target: Target): Promise<string> =>
  withSupervisor("write", async (call) => {
    const machine = await findMachine(call, target);
    return (await call("offer.accept", { machine, offerId: id })).outcome;
  });

/** Asks about each remedy that the checks offer. Returns what came of those that were applied. */
export async function mendOffered(checks: Check[], options: Target): Promise<string[]> {
  const outcomes: string[] = [];
  for (const { offer, detail, remedy } of checks) {
    if (!offer || (offer.optional && options.yes)) continue;
    if (!options.yes && !process.stdin.isTTY)
      throw new Error("Nothing was changed: there is no terminal to ask on. Pass --yes to go ahead.");
    if (options.yes || (await ask([`${detail} ${remedy}`], `${offer.action}?`)))
      outcomes.push(await accept(offer, options));
  }
  return outcomes;
}

/** Null also if that cannot be told, which is for `doctor` to say: the command's own work is done. */
export async function logoutRisk(call: Call, machine: string, anew = false): Promise<Notice | null> {
  const reply = await attempt(() => call("logout.risk", { machine, anew }));
  return reply.ok ? reply.notice : null;
}

/** Asks at a terminal, and keeps a no so as not to ask again. Returns the warnings that remain. */
export async function offerRemedy(notice: Notice | null, target: Target, json: boolean): Promise<string[]> {
  const offer = notice?.offer;
  if (!notice || !offer) return [];
  const warning = `${notice.title}: ${notice.text} ${howToMend(target)}`;
  const canAsk = !json && process.stdin.isTTY && process.stdout.isTTY;
  const answer = canAsk ? await ask([`${notice.title}.`, notice.text], `${offer.action}?`) : null;
  if (answer === null) return [warning];
  const done = await attempt(async () => {
    if (answer) return { outcome: await accept(offer, target) };
    await withSupervisor("write", async (call) => {
      await call("logout.risk", { machine: await findMachine(call, target), anew: true });
      await call("notice.dismiss", { noticeId: notice.id });
    });
    return { outcome: `Nothing was changed. ${howToMend(target)}` };
  });
  if (!done.ok) return [done.reason];
  printLines([done.outcome], process.stderr);
  return [];
}
