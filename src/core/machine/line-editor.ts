import type { Machine } from "./machine.ts";
import { isTerminalDevice, readsKeys } from "./terminal-device.ts";

/** A shell takes its terminal out of line mode while it waits at its prompt, and puts it back to run anything. */
export async function isEditingLine(machine: Machine, shellPid: number): Promise<boolean> {
  const [shell] = await machine.inspect([shellPid], []);
  return isTerminalDevice(shell?.input) && readsKeys(machine, shell.input);
}
