import { endChosen } from "../../lifecycle/end-chosen.ts";
import type { Handler } from "../handler.ts";

export const processesEnd: Handler<"processes.end"> = (core, { machine, kind, processes }, { cause }) =>
  endChosen(core, machine, kind, processes, cause);
