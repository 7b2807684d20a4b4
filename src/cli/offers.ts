import type { Offer } from "../protocol/notices.ts";
import type { Check } from "../protocol/operations.ts";
import { ask } from "./ask.ts";
import { withSupervisor } from "./supervisor.ts";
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
    if (!offer) continue;
    if (!options.yes && !process.stdin.isTTY)
      throw new Error("Nothing was changed: there is no terminal to ask on. Pass --yes to go ahead.");
    if (options.yes || (await ask([`${detail} ${remedy}`], `${offer.action}?`)))
      outcomes.push(await accept(offer, options));
  }
  return outcomes;
}
