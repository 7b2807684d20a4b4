import { reap } from "../../reclaiming/reaper.ts";
import type { Handler } from "../handler.ts";

export const reaperRun: Handler<"reaper.run"> = async (core, { machine }) => ({
  verdicts: await reap(core, core.machines.get(machine)),
  warnings: core.settings.problems(),
});
