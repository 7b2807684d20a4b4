import { killSession } from "../../lifecycle/end-session.ts";
import type { Handler } from "../handler.ts";

export const sessionEnd: Handler<"session.end"> = (core, { session, spare }, { cause }) =>
  killSession(core, session, cause, spare);
