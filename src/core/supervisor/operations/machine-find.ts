import type { Handler } from "../handler.ts";

export const machineFind: Handler<"machine.find"> = async ({ machines }, { destination }) => {
  const { id, label } = (await machines.find(destination)).machine;
  return { machine: id, label };
};
