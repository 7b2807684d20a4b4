import { reap, reaperVerdicts } from "../../lifecycle/reaper.ts";
import type { Handlers } from "../dispatcher.ts";

export const handlers: Handlers<"reaper"> = {
  "reaper.verdicts": async (core, { machine }) => ({
    verdicts: await reaperVerdicts(core, core.machines.get(machine)),
    warnings: core.settings.problems(),
  }),

  "reaper.run": async (core, { machine }) => ({
    verdicts: await reap(core, core.machines.get(machine)),
    warnings: core.settings.problems(),
  }),
};
