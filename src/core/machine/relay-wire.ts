/**
 * `moorage relay` prints this line first, whatever ssh asked for. After it come the protocol's messages, one a line.
 * An empty line is a ping, and is sent back.
 */
export const RELAY_GREETING = "<moorage-relay>";

/** A laptop that was shut closes nothing, and until its relay has gone, what its windows showed counts as watched. */
export const RELAY_PINGS = { everyMs: 1000, goneAfterMs: 10_000 };

export type RelayListener = { data(text: string): void; close(): void };

/** The standard streams of a `moorage relay` on another machine. */
export type RelayStream = {
  write(text: string): void;
  /** What was written still leaves. */
  end(): void;
};
