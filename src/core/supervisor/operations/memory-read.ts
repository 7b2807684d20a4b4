import type { Handler } from "../handler.ts";

export const memoryRead: Handler<"memory.read"> = ({ machines }, { machine }) =>
  machines.get(machine).observer.readMemory();
