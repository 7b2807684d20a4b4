import { type ChildProcess, spawnSync } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { Sandbox } from "./sandbox.ts";

export const mayIsolate = spawnSync("unshare", ["--net", "ip", "link", "set", "lo", "up"]).status === 0;
export const NEEDS_ISOLATION = "it needs Linux, iproute2 and the right to `unshare --net`, as root has";

/** Listens at one address, and joins each connection to another. Each is a port on loopback or a socket's path. */
const RELAY = `
const net = require("node:net");
const [from, to] = process.argv.slice(1).map((at) => (isNaN(at) ? { path: at } : { host: "127.0.0.1", port: +at }));
const options = { allowHalfOpen: true, noDelay: true };
const server = net.createServer(options, (near) => {
  const far = net.connect({ ...to, ...options });
  for (const [one, other] of [[near, far], [far, near]]) one.on("error", () => other.destroy()).pipe(other);
});
server.listen(from, () => console.log("listening"));`;

async function firstLine(child: ChildProcess): Promise<void> {
  const ended = once(child, "close").then(() => Promise.reject(new Error(`${child.spawnargs[0]} exited.`)));
  await Promise.race([once(createInterface(child.stdout), "line"), ended]);
}

/** A network with nothing but a loopback of its own. Only unix sockets lead in and out. It goes with the sandbox. */
export async function startNamespace(box: Sandbox) {
  const holder = box.spawn("unshare", ["--net", "sh", "-c", "ip link set lo up && echo up && exec cat"]);
  await firstLine(holder);
  /** Put before a command, it runs that inside, under the same pid. */
  const enter = ["nsenter", `--net=/proc/${holder.pid}/ns/net`];

  async function bridge(port: number, listener: string[], caller: string[]) {
    const path = join(box.root, `bridge-${holder.pid}-${port}`);
    const relay = (where: string[], from: string | number, to: string | number) => {
      const [program, ...args] = [...where, process.execPath, "-e", RELAY, `${from}`, `${to}`];
      return firstLine(box.spawn(program, args));
    };
    await Promise.all([relay(caller, path, port), relay(listener, port, path)]);
  }

  return {
    enter,
    /** Makes a port of the namespace answer outside it, under the same number. */
    expose: (port: number) => bridge(port, [], enter),
    /** Makes a port of the test's own loopback answer inside, under the same number. */
    admit: (port: number) => bridge(port, enter, []),
  };
}
