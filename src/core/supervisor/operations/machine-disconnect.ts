import type { Handler } from "../handler.ts";

export const machineDisconnect: Handler<"machine.disconnect"> = ({ machines }, { machine }) => {
  const { link } = machines.get(machine).machine;
  if (!link) throw new Error("This machine has no link to disconnect.");
  link.disconnect();
  return {};
};
