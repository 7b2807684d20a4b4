import type { ClientMessage } from "./messages.ts";

export type ChannelListener = { message(text: string): void; close(): void };

/** All that a transport does: carry JSON texts, whole and in order. */
export interface Channel {
  send(text: string): void;
  /** Called once, before anything is sent. */
  listen(listener: ChannelListener): void;
  close(): void;
}

/** Over a channel to a supervisor, the channel to the Moorage that it reaches at a destination. */
export const carriedTo = (destination: string, channel: Channel): Channel => ({
  send: (text) => channel.send(text),
  close: () => channel.close(),
  listen(listener) {
    channel.listen(listener);
    channel.send(JSON.stringify({ type: "carry", destination } satisfies ClientMessage));
  },
});

/** In characters that were sent to a client, and that it has not said it has read. */
export const UNREAD = {
  reportEvery: 64 * 1024,
  /** Past this, messages wait in the supervisor, where a topic keeps only its newest state. */
  holdAbove: 1024 * 1024,
  /** With this much waiting, there or in a transport, the connection is closed. */
  cutOffAbove: 64 * 1024 * 1024,
} as const;
