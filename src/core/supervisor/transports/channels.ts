import type { Channel, ChannelListener } from "../../../protocol/channel.ts";
import type { ClientMessage, SupervisorMessage } from "../../../protocol/messages.ts";

/**
 * Makes a channel from a transport's two ways out. The transport feeds `incoming`, which keeps whatever
 * arrives before someone listens, and reports a close once.
 */
export function openChannel(outgoing: Pick<Channel, "send" | "close">): {
  channel: Channel;
  incoming: ChannelListener;
} {
  let listener: ChannelListener | null = null;
  const early: string[] = [];
  let closed = false;
  return {
    channel: {
      send: (text) => void (closed || outgoing.send(text)),
      close: () => void (closed || outgoing.close()),
      listen(given) {
        listener = given;
        for (const text of early.splice(0)) given.message(text);
        if (closed) queueMicrotask(() => given.close());
      },
    },
    incoming: {
      message(text) {
        if (closed) return;
        if (listener) listener.message(text);
        else early.push(text);
      },
      close() {
        if (closed) return;
        closed = true;
        listener?.close();
      },
    },
  };
}

/** Two ends of a channel within one process. */
export function channelPair(): [Channel, Channel] {
  const close = () =>
    queueMicrotask(() => {
      near.incoming.close();
      far.incoming.close();
    });
  const near = openChannel({ send: (text) => queueMicrotask(() => far.incoming.message(text)), close });
  const far = openChannel({ send: (text) => queueMicrotask(() => near.incoming.message(text)), close });
  return [near.channel, far.channel];
}

/** Settles when the supervisor's channel has closed, by when all that the client sent has left this process. */
export function relay(client: Channel, supervisor: Channel, first?: ClientMessage): Promise<void> {
  return new Promise((resolve) => {
    supervisor.listen({
      message: (text) => client.send(text),
      close() {
        client.close();
        resolve();
      },
    });
    if (first) supervisor.send(JSON.stringify(first));
    client.listen({ message: (text) => supervisor.send(text), close: () => supervisor.close() });
  });
}

export function refuse(channel: Channel, reason: string): void {
  channel.send(JSON.stringify({ type: "refused", reason } satisfies SupervisorMessage));
  channel.close();
}

/** Waits for a channel's first message. The channel that it gives still delivers that one. Null if it closed first. */
export function withFirstMessage(source: Channel): Promise<{ first: string; channel: Channel } | null> {
  const { channel, incoming } = openChannel(source);
  return new Promise((resolve) =>
    source.listen({
      message(text) {
        incoming.message(text);
        resolve({ first: text, channel });
      },
      close() {
        incoming.close();
        resolve(null);
      },
    }),
  );
}
