import { tryScript } from "../support/programs.ts";
import type { Machine } from "./machine.ts";
import { isTerminalDevice } from "./terminal-device.ts";

/** A shell takes its terminal out of line mode while it waits at its prompt, and puts it back to run anything. */
export async function isEditingLine(machine: Machine, shellPid: number): Promise<boolean> {
  const [shell] = await machine.inspect([shellPid], []);
  if (!isTerminalDevice(shell?.input)) return false;
  const { stdout } = await tryScript(machine, 'stty -a <"$1"', [shell.input], 5000);
  return /(^|\s)-icanon\b/.test(stdout);
}
