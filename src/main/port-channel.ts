import type { BrowserWindow, MessagePortMain } from "electron";
import { openChannel } from "../core/supervisor/transports/channels.ts";
import type { Channel } from "../protocol/channel.ts";
import type { ClientMessage } from "../protocol/messages.ts";

/** A page is not told when its port closes, so `null` says so in both directions. */
export function portChannel(port: MessagePortMain, window: BrowserWindow | null): Channel {
  const { channel, incoming } = openChannel({
    send: (text) => port.postMessage(text),
    close() {
      port.postMessage(null);
      port.close();
      finish();
    },
  });
  // A page cannot tell its closing from a reload, which keeps its claims. Quitting closes each window too.
  const leave = () => incoming.message(JSON.stringify({ type: "leave" } satisfies ClientMessage));
  function finish() {
    window?.off("close", leave);
    incoming.close();
  }
  window?.on("close", leave);
  port.on("message", ({ data }) => (typeof data === "string" ? incoming.message(data) : channel.close()));
  port.on("close", finish);
  port.start();
  return channel;
}
