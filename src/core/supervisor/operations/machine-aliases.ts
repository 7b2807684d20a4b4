import { listAliases } from "../../machine/ssh/aliases.ts";
import type { Handler } from "../handler.ts";

export const machineAliases: Handler<"machine.aliases"> = async ({ machines, environment }) => ({
  aliases: await listAliases(machines.local.machine, environment),
});
