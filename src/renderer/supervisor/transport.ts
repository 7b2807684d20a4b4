import { SOCKET_PATH } from "../../protocol/admission.ts";
import type { Channel, ChannelListener } from "../../protocol/channel.ts";
import { createAdmission } from "./admission.ts";
import type { Transport } from "./connection.ts";

/** To the supervisor that this page came from. The only place that knows whether that is in a browser or in Electron. */
export function pageTransport(): Transport {
  if (!location.protocol.startsWith("http")) return { open: openMessagePort };
  const admission = createAdmission();
  return {
    open: () =>
      openWebSocket(
        location.origin,
        admission.pass().catch(() => null),
      ),
    whyTurnedAway: () => admission.whyTurnedAway().catch(() => null),
    reload: () => location.reload(),
  };
}

/** `pass` gives the socket's query. If it gives null, the channel closes without having sent anything. */
export function openWebSocket(origin: string, pass: Promise<string | null> = Promise.resolve("")): Channel {
  const unsent: string[] = [];
  let socket: WebSocket | null = null;
  let listener: ChannelListener | null = null;
  let wanted = true;

  void pass.then((query) => {
    if (query === null || !wanted) return listener?.close();
    socket = new WebSocket(origin.replace(/^http/, "ws") + SOCKET_PATH + query);
    socket.addEventListener("open", () => {
      for (const text of unsent.splice(0)) socket?.send(text);
    });
    socket.addEventListener("message", ({ data }) => listener?.message(data));
    socket.addEventListener("close", () => listener?.close());
  });
  return {
    send(text) {
      if (!socket || socket.readyState === WebSocket.CONNECTING) unsent.push(text);
      else if (socket.readyState === WebSocket.OPEN) socket.send(text);
    },
    listen(given) {
      listener = given;
    },
    close() {
      wanted = false;
      socket?.close();
    },
  };
}

/** A port has no dependable close event, so either side says goodbye with `null`. */
function openMessagePort(): Channel {
  const { port1: port, port2: farEnd } = new MessageChannel();
  window.postMessage("moorage:connect", "*", [farEnd]);
  let announceClose = () => {};
  const finish = () => {
    port.close();
    announceClose();
  };
  return {
    send: (text) => port.postMessage(text),
    listen(listener) {
      announceClose = () => listener.close();
      port.onmessage = ({ data }: MessageEvent<string | null>) =>
        data === null ? finish() : listener.message(data);
    },
    close() {
      port.postMessage(null);
      finish();
    },
  };
}
