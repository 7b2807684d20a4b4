import { createHash, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { hostname } from "node:os";
import sirv from "sirv";
import { type WebSocket, WebSocketServer } from "ws";
import type { Channel } from "../../../protocol/channel.ts";
import { LIMITS } from "../../../protocol/limits.ts";
import { codeOf } from "../../../protocol/reply.ts";
import type { LinkSecret } from "../../store/link-secret.ts";
import { packageFile } from "../../support/files.ts";
import { fingerprint, newId } from "../../support/ids.ts";
import { openChannel } from "./channels.ts";

export const LOOPBACK = "127.0.0.1";
export const isLoopback = (address: string): boolean => /^(127\.|::1$)/.test(address);
/** Any port, since `ssh -L` may forward another. A name that merely resolves to us is refused. */
const OUR_HOST = /^(127(\.\d+){3}|localhost|\[::1\])(:\d+)?$/i;

const HEADERS = {
  "Content-Security-Policy": "frame-ancestors 'none'",
  "Cross-Origin-Resource-Policy": "same-origin",
  "Referrer-Policy": "no-referrer",
  "X-Content-Type-Options": "nosniff",
  "Cache-Control": "no-cache",
};

/** A phone that sleeps, or a tunnel that breaks, closes nothing: its page would own and watch sessions for good. */
const PING = { everyMs: 3000, missesAllowed: 4 };

const digest = (text: string) => createHash("sha256").update(text).digest();

function socketChannel(socket: WebSocket): Channel {
  const { channel, incoming } = openChannel({
    send: (text) => socket.send(text),
    close: () => socket.close(),
  });
  let misses = 0;
  const pinging = setInterval(
    () => (misses++ < PING.missesAllowed ? socket.ping() : socket.terminate()),
    PING.everyMs,
  );
  const heard = () => {
    misses = 0;
  };
  socket.on("pong", heard).on("message", heard);
  socket.on("message", (data) => incoming.message(String(data)));
  // A close follows every error.
  socket.on("error", () => {});
  socket.on("close", () => {
    clearInterval(pinging);
    incoming.close();
  });
  return channel;
}

/** Serves the renderer to a browser, and hands each page's WebSocket to `accept`. */
export async function serveBrowser(
  { port, address, store }: { port: number; address: string; store: LinkSecret },
  accept: (channel: Channel) => void,
): Promise<{ link: string; close(): void }> {
  let secret = store.read();
  /** Pages that came in by an older secret are cut off. If it cannot be read, nobody gets in. */
  function refreshSecret() {
    const before = secret;
    try {
      secret = store.read();
    } catch {
      secret = newId();
    }
    if (secret !== before) for (const socket of sockets.clients) socket.terminate();
  }
  const isSecret = (text: string | null | undefined) => timingSafeEqual(digest(text ?? ""), digest(secret));
  // `dev` looks a file up at each request. Otherwise one that an upgrade has removed would crash the supervisor.
  const files = sirv(packageFile("out/renderer"), { etag: true, dev: true });
  const sockets = new WebSocketServer({ noServer: true, maxPayload: LIMITS.messageBytes });

  // Browsers share cookies between the ports of a host, and `ssh -L` may bring several servers there.
  const cookieName = () => `moorage-${fingerprint(secret, 8)}`;
  const hasCookie = ({ headers }: IncomingMessage) =>
    isSecret(new RegExp(`(?:^|; )${cookieName()}=(\\w+)`).exec(headers.cookie ?? "")?.[1]);
  // Beyond loopback the machine may go by any name, and the secret alone keeps others out.
  const isOurHost = ({ headers }: IncomingMessage) =>
    !isLoopback(address) || OUR_HOST.test(headers.host ?? "");
  const isOurOrigin = ({ headers }: IncomingMessage) => headers.origin === `http://${headers.host}`;

  const server = createServer((request, response) => {
    refreshSecret();
    // sirv throws on a range that makes no sense, and no page needs one.
    delete request.headers.range;
    for (const [name, value] of Object.entries(HEADERS)) response.setHeader(name, value);
    const deny = (status: number, sentence: string) =>
      response.writeHead(status, { "Content-Type": "text/plain; charset=utf-8" }).end(`${sentence}\n`);

    if (!isOurHost(request) || (request.headers.origin && !isOurOrigin(request))) {
      deny(403, "Moorage answers only its own pages, at its own address.");
    } else if (isSecret(new URLSearchParams(request.url?.split("?")[1]).get("secret"))) {
      const cookie = `${cookieName()}=${secret}; HttpOnly; SameSite=Lax; Path=/`;
      response.writeHead(303, { "Set-Cookie": cookie, Location: "/" }).end();
    } else if (hasCookie(request)) files(request, response);
    else deny(401, 'Open the whole link that "moorage serve" printed.');
  });

  server.on("upgrade", (request, socket, head) => {
    refreshSecret();
    socket.on("error", () => {});
    if (request.url === "/socket" && isOurHost(request) && isOurOrigin(request) && hasCookie(request)) {
      sockets.handleUpgrade(request, socket, head, (upgraded) => accept(socketChannel(upgraded)));
    } else socket.end("HTTP/1.1 403 Forbidden\r\nConnection: close\r\n\r\n");
  });

  await once(server.listen(port, address), "listening").catch((error) => {
    throw codeOf(error) === "EADDRINUSE"
      ? new Error(`Port ${port} is in use. Choose another with --port.`)
      : error;
  });
  const stopWatching = store.watch(refreshSecret);
  const host = ["0.0.0.0", "::"].includes(address)
    ? hostname()
    : address.includes(":")
      ? `[${address}]`
      : address;
  return {
    link: `http://${host}:${(server.address() as AddressInfo).port}/?secret=${secret}`,
    close() {
      stopWatching();
      for (const socket of sockets.clients) socket.terminate();
      server.close();
      server.closeAllConnections();
    },
  };
}
