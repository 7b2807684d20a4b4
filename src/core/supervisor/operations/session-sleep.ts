import { reasonOf } from "../../../protocol/reply.ts";
import { sleepSession } from "../../lifecycle/sleep.ts";
import { type Candidate, whyLossy, whySpared } from "../../policy/spare.ts";
import type { Handler } from "../handler.ts";

export const sessionSleep: Handler<"session.sleep"> = async (core, { session, mode }, caller) => {
  const objections = {
    asked: whyLossy,
    forced: () => null,
    freeing: (candidate: Candidate) => whySpared(candidate, core.settings.values["reaper.scope"]),
  };
  const reasons = {
    asked: caller.cause.reason,
    forced: "It was forced.",
    freeing: "Memory was to be freed.",
  };
  const request = {
    cause: { ...caller.cause, reason: reasons[mode] },
    objection: objections[mode],
    unlessAttached: mode === "freeing",
  };
  return sleepSession(core, session, request).catch((error) => {
    throw new Error(`${session.name} was not put to sleep. ${reasonOf(error)}`);
  });
};
