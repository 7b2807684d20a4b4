import { whyAgentWillNotFit } from "../../reclaiming/forecast.ts";
import type { Handler } from "../handler.ts";

export const agentForecast: Handler<"agent.forecast"> = async (core, { machine, agent }) => ({
  warning: await whyAgentWillNotFit(core, core.machines.get(machine), agent),
});
