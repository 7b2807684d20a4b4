import { lookForMemoryKills } from "../../sessions/out-of-memory.ts";
import type { Handler } from "../handler.ts";

export const logList: Handler<"log.list"> = async (core, { limit, machine }) => {
  // A resident supervisor looks by its timer. Without one, nobody has looked since the last command.
  if (core.role === "command")
    await lookForMemoryKills(core, machine ? core.machines.get(machine) : core.machines.local);
  return { events: core.log.list(limit, machine) };
};
