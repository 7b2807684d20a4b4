import { setTimeout as delay } from "node:timers/promises";
import type { Channel } from "../../../protocol/channel.ts";
import { formatBytes } from "../../../protocol/format.ts";
import { LIMITS } from "../../../protocol/limits.ts";
import type { SupervisorMessage } from "../../../protocol/messages.ts";
import { reasonOf } from "../../../protocol/reply.ts";
import { isReachable, type Link } from "../../machine/link.ts";
import { RELAY_PINGS } from "../../machine/relay-wire.ts";
import { openChannel } from "../transports/channels.ts";
import { asLine, lineSplitter } from "../transports/lines.ts";
import { Distrust } from "./distrust.ts";

/** A link is given up after seven seconds of silence at the least, and its relay may listen for so much longer. */
const OUTLIVES_LINK_MS = RELAY_PINGS.goneAfterMs - 7000 + RELAY_PINGS.everyMs;

/** Until the relay of a lost connection has gone, a key or a call that was held up could land after the next one's. */
const farewells = new WeakMap<Link, Promise<unknown>>();

/**
 * A channel to the Moorage at the other end of a link. Only what has been checked comes out of it, and it closes as
 * soon as the link is down. `onHeard` is called for every sign of life after a welcome.
 */
export async function dialRelay(link: Link, onHeard = () => {}): Promise<Channel> {
  const { destination } = link;
  await farewells.get(link);
  const distrust = new Distrust();
  const { channel, incoming } = openChannel({
    send: (text) => void (distrust.letsOut(text) && stream.write(asLine(text))),
    close,
  });
  let isOver = false;

  function close(): void {
    isOver = true;
    stopListening();
    void opening.then(
      ({ end }) => end(),
      () => {},
    );
    queueMicrotask(incoming.close);
  }

  function refuse(reason: string): void {
    if (!isOver) incoming.message(JSON.stringify({ type: "refused", reason } satisfies SupervisorMessage));
    close();
  }

  const reject = (what: string) => refuse(`${destination} sent what no Moorage would, and was left: ${what}`);

  function onLine(line: string): void {
    if (isOver || line === "") return;
    try {
      const checked = distrust.check(line);
      if (typeof checked === "string") incoming.message(checked);
      else if (checked) refuse(`${destination}: ${checked.refusal}`);
    } catch (error) {
      reject(reasonOf(error));
    }
  }

  const split = lineSplitter(LIMITS.relayedMessageLength, onLine, () =>
    reject(`a message was larger than ${formatBytes(LIMITS.relayedMessageLength)}.`),
  );
  const opening = link.openRelay({
    data(text) {
      split(text);
      if (distrust.isWelcome && !isOver) onHeard();
    },
    close,
  });
  const stopListening = link.changed.listen(() => {
    if (isReachable({ link })) return;
    if (link.state === "reconnecting") farewells.set(link, delay(OUTLIVES_LINK_MS, null, { ref: false }));
    close();
  });
  const stream = await opening.catch((error) => {
    stopListening();
    throw error;
  });
  return channel;
}
