import type * as NodePty from "node-pty";
import { nodeRequire } from "../support/files.ts";
import type { Pty, PtyListener, TerminalSize } from "./machine.ts";

export function openLocalPty(
  [program = "", ...args]: string[],
  size: TerminalSize,
  listener: PtyListener,
  env: Record<string, string>,
): Pty {
  // Loaded on first use: most commands never open a terminal.
  const { spawn }: typeof NodePty = nodeRequire("node-pty");
  const pty = spawn(program, args, { ...size, name: "xterm-256color", cwd: "/", env });
  let running = true;
  pty.onData(listener.data);
  pty.onExit(({ exitCode, signal }) => {
    running = false;
    listener.exit(exitCode === 0 && !signal);
  });
  return {
    pid: pty.pid,
    write: (data) => running && pty.write(data),
    resize({ cols, rows }) {
      try {
        if (running) pty.resize(cols, rows);
      } catch {
        // The descriptor closes a moment before the exit is reported.
      }
    },
    kill: () => running && pty.kill("SIGKILL"),
  };
}
