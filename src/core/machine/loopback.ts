import { once } from "node:events";
import { type AddressInfo, createServer, type Server, type Socket } from "node:net";
import { codeOf } from "../../protocol/reply.ts";
import type { Runner } from "../support/programs.ts";
import { listeningPorts } from "./ports.ts";

export type Listener = { port: number; close(): void };

/** Only root may listen on a port below this. */
const FIRST_UNPRIVILEGED = 1024;
const LAST_PORT = 65_535;
const TRIES = 10;
const TAKEN = ["EADDRINUSE", "EACCES"];
const NO_IPV6 = ["EADDRNOTAVAIL", "EAFNOSUPPORT", "EPROTONOSUPPORT"];

/** A stand-in is easy to recognise, and far from the numbers that dev servers try next. 0 is any port. */
function choicesFor(wanted: number): number[] {
  const first = wanted + (wanted < FIRST_UNPRIVILEGED ? 8000 : 10_000);
  const standIns = Array.from({ length: TRIES }, (_, step) => first + step).filter(
    (port) => port <= LAST_PORT,
  );
  return [wanted, ...standIns, ...Array<number>(TRIES).fill(0)];
}

/** Null unless it is free on both addresses, since `localhost` may mean either. */
async function listenOn(wanted: number, accept: (socket: Socket) => void): Promise<Listener | null> {
  const servers: Server[] = [];
  const close = () => {
    for (const server of servers) server.close();
  };
  let port = wanted;
  for (const host of ["127.0.0.1", "::1"]) {
    const server = createServer({ allowHalfOpen: true, noDelay: true }, accept);
    try {
      await once(server.listen(port, host), "listening");
    } catch (error) {
      if (host === "::1" && NO_IPV6.includes(codeOf(error))) break;
      close();
      if (TAKEN.includes(codeOf(error))) return null;
      throw error;
    }
    // A connection that cannot be accepted, for want of descriptors, must not end the supervisor.
    servers.push(server.on("error", () => {}));
    port = (server.address() as AddressInfo).port;
  }
  return { port, close };
}

/** Listens on this computer's loopback alone: on that port if it is free, and else on another. */
export async function listenOnLoopback(
  here: Runner,
  wanted: number,
  accept: (socket: Socket) => void,
  but?: number,
): Promise<Listener> {
  // macOS would let us take the loopback from under a program that listens on every address.
  const taken = await listeningPorts(here);
  for (const port of choicesFor(wanted)) {
    const listener = taken.has(port) || port === but ? null : await listenOn(port, accept);
    if (listener) return listener;
  }
  throw new Error("No port of this machine's loopback is free.");
}
