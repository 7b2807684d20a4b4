import { spawn } from "node-pty";
import { MOORAGE, type Sandbox } from "./sandbox.ts";

/** Runs a command on a terminal of its own, as a person would. */
export function onTerminal(box: Sandbox, args: string[], size = { cols: 120, rows: 30 }) {
  const pty = spawn(process.execPath, [MOORAGE, ...args], { env: box.env, cwd: box.home, ...size });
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
