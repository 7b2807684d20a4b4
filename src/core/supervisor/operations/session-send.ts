import { sendText } from "../../lifecycle/send.ts";
import type { Handler } from "../handler.ts";

export const sessionSend: Handler<"session.send"> = async (core, { session, text, force = false }) => {
  await sendText(core, session, text, force);
  return {};
};
