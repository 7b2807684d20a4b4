import { endSession } from "../../lifecycle/end-session.ts";
import type { Handler } from "../handler.ts";

export const sessionEnd: Handler<"session.end"> = (core, { session, spare }) =>
  endSession(core, session, spare);
