import { once } from "node:events";
import { rmSync } from "node:fs";
import { connect, type Socket } from "node:net";
import { outputOf } from "../../support/programs.ts";
import { runProgram } from "../run-program.ts";
import type { Master } from "./master.ts";

/** By port. ssh listens on a private socket for each, so that no port of this machine ever depends on a login. */
const tunnels = new WeakMap<Master, Map<number, Promise<string>>>();

async function dig(master: Master, port: number): Promise<string> {
  const path = `${master.socket}-${port}`;
  master.onClose(() => rmSync(path, { force: true }));
  // Without the user's config, whose own forwardings would be asked for too.
  const ask = ["-F", "/dev/null", "-S", master.socket, "-O", "forward", "-L", `${path}:localhost:${port}`];
  outputOf("ssh", await runProgram(["ssh", ...ask, "master"], { timeoutMs: 15_000 }, master.environment));
  return path;
}

/** A connection to a port on the other machine's loopback. It closes without a byte if nothing takes it there. */
export async function dialThrough(master: Master, port: number): Promise<Socket> {
  const known = tunnels.get(master) ?? new Map<number, Promise<string>>();
  const tunnel = known.get(port) ?? dig(master, port);
  tunnels.set(master, known.set(port, tunnel));
  tunnel.catch(() => known.delete(port));
  const socket = connect({ path: await tunnel, allowHalfOpen: true });
  await once(socket, "connect");
  return socket;
}
