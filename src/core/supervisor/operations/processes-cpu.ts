import { measureCpu } from "../../sessions/cpu.ts";
import type { Handler } from "../handler.ts";

export const processesCpu: Handler<"processes.cpu"> = async ({ machines }, { machine, processes }) => ({
  usage: await measureCpu(machines.get(machine).machine, processes),
});
