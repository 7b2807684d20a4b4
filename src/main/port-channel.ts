import type { MessagePortMain } from "electron";
import { openChannel } from "../core/supervisor/transports/channels.ts";
import type { Channel } from "../protocol/channel.ts";

/** A page is not told when its port closes, so `null` says so in both directions. */
export function portChannel(port: MessagePortMain): Channel {
  const { channel, incoming } = openChannel({
    send: (text) => port.postMessage(text),
    close() {
      port.postMessage(null);
      port.close();
      incoming.close();
    },
  });
  port.on("message", ({ data }) => (typeof data === "string" ? incoming.message(data) : channel.close()));
  port.on("close", incoming.close);
  port.start();
  return channel;
}
