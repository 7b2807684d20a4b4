import type { Handler } from "../handler.ts";

export const machineConnect: Handler<"machine.connect"> = async ({ machines }, { machine }) => {
  await machines.get(machine).machine.link?.connect();
  return {};
};
