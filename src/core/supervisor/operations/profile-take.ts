import { takeOver } from "../../lifecycle/take-over.ts";
import type { Handler } from "../handler.ts";

export const profileTake: Handler<"profile.take"> = async (core, { key }) => ({
  outcome: await takeOver(core, key),
});
