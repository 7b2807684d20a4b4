import { spawn } from "node-pty";
import { MOORAGE, type Sandbox } from "./sandbox.ts";

/** Runs a command on a terminal of its own, as a person would. */
export const onTerminal = (box: Sandbox, args: string[], size?: { cols: number; rows: number }) =>
  onTerminalOf(box, process.execPath, [MOORAGE, ...args], size);

export function onTerminalOf(box: Sandbox, program: string, args: string[], size = { cols: 120, rows: 30 }) {
  const pty = spawn(program, args, { env: box.env, cwd: box.home, ...size });
  const terminal = {
    pty,
    output: "",
    exited: new Promise<number>((resolve) => pty.onExit(({ exitCode }) => resolve(exitCode))),
  };
  pty.onData((data) => {
    terminal.output += data;
  });
  return terminal;
}
