import { endChosen } from "../../lifecycle/end-chosen.ts";
import { pauseProcess } from "../../lifecycle/pause.ts";
import { measureCpu } from "../../machine/cpu.ts";
import type { Handlers } from "../dispatcher.ts";

export const handlers: Handlers<"process"> = {
  "process.end": (core, chosen, { cause }) =>
    endChosen(core, core.machines.get(chosen.machine), chosen, cause),

  "process.pause": (core, { machine, process, paused }, { cause }) =>
    pauseProcess(core, core.machines.get(machine), process, paused, cause),

  "process.cpu": async ({ machines }, { machine, processes }) => ({
    usage: await measureCpu(machines.get(machine).machine, processes),
  }),
};
