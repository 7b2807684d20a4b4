import type { FreeOutcome } from "../../../protocol/sessions.ts";
import { free, readFreePlan } from "../../lifecycle/free.ts";
import type { Handlers } from "../dispatcher.ts";

export const handlers: Handlers<"free"> = {
  "free.plan": (core, { machine, ...wish }) => readFreePlan(core, core.machines.get(machine), wish),

  async "free.run"(core, { machine, steps }, { cause, signal, progress }) {
    if (steps.some((step) => step.action === "sleep" && step.session.machine !== machine))
      throw new Error("Nothing was done: a step is for another machine.");
    const done = (outcome: FreeOutcome) => progress({ outcomes: [outcome] });
    return { outcomes: await free(core, core.machines.get(machine), steps, { cause, signal, done }) };
  },
};
