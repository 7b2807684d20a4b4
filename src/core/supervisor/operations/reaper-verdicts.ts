import { reaperVerdicts as judge } from "../../reclaiming/reaper.ts";
import type { Handler } from "../handler.ts";

export const reaperVerdicts: Handler<"reaper.verdicts"> = async (core, { machine }) => ({
  verdicts: await judge(core, core.machines.get(machine)),
  warnings: core.settings.problems(),
});
