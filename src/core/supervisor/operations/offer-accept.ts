import { findTroubles } from "../../remedies/troubles.ts";
import type { Handler } from "../handler.ts";

export const offerAccept: Handler<"offer.accept"> = async (core, { machine, offerId, askerPid }) => {
  const troubles = await findTroubles(core, core.machines.get(machine));
  const mend = troubles.find(({ mend }) => mend?.id === offerId)?.mend;
  if (!mend) throw new Error("That is no longer needed, and nothing was changed.");
  return { outcome: await mend.apply(askerPid) };
};
