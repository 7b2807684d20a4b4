import type * as NodePty from "node-pty";
import { nodeRequire } from "../support/files.ts";
import type { Pty, PtyListener, TerminalSize } from "./machine.ts";
import { PtyWriter } from "./pty-writer.ts";

/** node-pty reports the exit up to 200 ms after this socket has closed the descriptor. */
type UnixPty = NodePty.IPty & { fd: number; _socket: { destroyed: boolean } };

export function openLocalPty(
  [program = "", ...args]: string[],
  size: TerminalSize,
  listener: Pick<PtyListener, "data" | "exit">,
  env: Record<string, string>,
): Pty {
  // Loaded on first use: most commands never open a terminal.
  const { spawn }: typeof NodePty = nodeRequire("node-pty");
  const pty = spawn(program, args, { ...size, name: "xterm-256color", cwd: "/", env }) as UnixPty;
  const isOpen = () => !pty._socket.destroyed;
  const writer = new PtyWriter(pty.fd, isOpen);
  let running = true;
  pty.onData(listener.data);
  pty.onExit(({ exitCode, signal }) => {
    running = false;
    listener.exit(exitCode === 0 && !signal);
  });
  return {
    pid: pty.pid,
    write: (data) => writer.write(data),
    resize({ cols, rows }) {
      try {
        if (isOpen()) pty.resize(cols, rows);
      } catch {
        // Its other end has hung up, and the exit is about to be reported.
      }
    },
    kill: () => running && pty.kill("SIGKILL"),
  };
}
