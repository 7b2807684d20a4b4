export type ChannelListener = { message(text: string): void; close(): void };

/** All that a transport does: carry JSON texts, whole and in order. */
export interface Channel {
  send(text: string): void;
  /** Called once, before anything is sent. */
  listen(listener: ChannelListener): void;
  close(): void;
}
