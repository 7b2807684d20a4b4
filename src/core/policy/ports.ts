import { fingerprint } from "../support/ids.ts";

const PORTS_IN_BLOCK = 10;
/** Above the ports that servers commonly have, and below those that systems give to clients. */
const FIRST_PORT = 10_100;
const BLOCKS = 2200;

/**
 * The first port of a block that nobody was given, and in which nothing listens. The search begins at a place that follows
 * from `name`, so that other profiles and users seldom choose the same.
 */
export function freeBlock(name: string, given: Set<number>, listening: Set<number>): number {
  const start = Number.parseInt(fingerprint(name, 8), 16);
  for (let step = 0; step < BLOCKS; step++) {
    const port = FIRST_PORT + ((start + step) % BLOCKS) * PORTS_IN_BLOCK;
    const isHeard = Array.from({ length: PORTS_IN_BLOCK }, (_, more) => listening.has(port + more));
    if (!given.has(port) && !isHeard.includes(true)) return port;
  }
  throw new Error("No block of ports is free.");
}
