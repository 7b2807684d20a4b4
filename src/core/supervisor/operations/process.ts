import { identityOf } from "../../../protocol/identity.ts";
import { displayCommand } from "../../accounting/mask.ts";
import { endChosen } from "../../lifecycle/end-chosen.ts";
import { findMember, pauseProcess } from "../../lifecycle/pause.ts";
import { measureCpu } from "../../machine/cpu.ts";
import { pauseTerms } from "../../policy/pause.ts";
import type { Handlers } from "../dispatcher.ts";

export const handlers: Handlers<"process"> = {
  "process.end": (core, chosen, { cause }) =>
    endChosen(core, core.machines.get(chosen.machine), chosen, cause),

  async "process.find"({ machines, reader }, { machine, pid }) {
    const { group, row } = findMember(await reader.read(machines.get(machine), "quick"), pid);
    return { process: identityOf(row), command: displayCommand(row), pauseTerms: pauseTerms(group, row) };
  },

  "process.pause": (core, { machine, process, paused }, { cause }) =>
    pauseProcess(core, core.machines.get(machine), process, paused, cause),

  "process.cpu": async ({ machines }, { machine, processes }) => ({
    usage: await measureCpu(machines.get(machine).machine, processes),
  }),
};
