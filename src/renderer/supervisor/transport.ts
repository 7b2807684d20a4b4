import type { Channel } from "../../protocol/channel.ts";
import type { Transport } from "./connection.ts";

const PROBE_TIMEOUT_MS = 3000;

/** The only place that knows whether the page is in a browser or in Electron. */
const isServed = location.protocol.startsWith("http");

/** To the supervisor that this page came from. */
export const pageTransport: Transport = isServed
  ? { open: () => openWebSocket(location.origin), isLinkRevoked, reload: () => location.reload() }
  : { open: openMessagePort };

/** A page is not told why its socket was turned away, but it is told for a request of its own. */
async function isLinkRevoked(): Promise<boolean> {
  const request = {
    method: "HEAD",
    cache: "no-store",
    signal: AbortSignal.timeout(PROBE_TIMEOUT_MS),
  } as const;
  const response = await fetch("/", request).catch(() => null);
  return response?.status === 401;
}

export function openWebSocket(origin: string): Channel {
  const socket = new WebSocket(`${origin.replace(/^http/, "ws")}/socket`);
  const unsent: string[] = [];
  socket.addEventListener("open", () => {
    for (const text of unsent.splice(0)) socket.send(text);
  });
  return {
    send(text) {
      if (socket.readyState === WebSocket.CONNECTING) unsent.push(text);
      else if (socket.readyState === WebSocket.OPEN) socket.send(text);
    },
    listen(listener) {
      socket.addEventListener("message", ({ data }) => listener.message(data));
      socket.addEventListener("close", () => listener.close());
    },
    close: () => socket.close(),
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
