import { runClosing } from "../../reclaiming/closing.ts";
import type { Handler } from "../handler.ts";

export const closingRun: Handler<"closing.run"> = async (core, { which, sessions }, { cause }) => ({
  closings: await runClosing(core, which, sessions, cause.by),
});
