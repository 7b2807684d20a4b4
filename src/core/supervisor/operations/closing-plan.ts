import { planClosing } from "../../reclaiming/closing.ts";
import type { Handler } from "../handler.ts";

export const closingPlan: Handler<"closing.plan"> = async (core, { which }) => ({
  closings: await planClosing(core, which),
});
