import { once } from "node:events";
import { createServer, type IncomingMessage, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { hostname } from "node:os";
import type { Duplex } from "node:stream";
import sirv from "sirv";
import { type WebSocket, WebSocketServer } from "ws";
import { CHALLENGE_PATH, KEY_FRAGMENT, SOCKET_PATH } from "../../../protocol/admission.ts";
import { type Channel, UNREAD } from "../../../protocol/channel.ts";
import { LIMITS } from "../../../protocol/limits.ts";
import { codeOf } from "../../../protocol/reply.ts";
import type { LinkSecret } from "../../store/link-secret.ts";
import { packageFile } from "../../support/files.ts";
import { newId } from "../../support/ids.ts";
import { openChannel } from "./channels.ts";
import { Doorkeeper, isSameSecret, pageKey } from "./doorkeeper.ts";

export const LOOPBACK = "127.0.0.1";
export const isLoopback = (address: string): boolean => /^(127\.|::1$)/.test(address);
/** Any port, since `ssh -L` may forward another. A name that merely resolves to us is refused. */
const OUR_HOST = /^(127(\.\d+){3}|localhost|\[::1\])(:\d+)?$/i;

const HEADERS = {
  "Content-Security-Policy": "frame-ancestors 'none'",
  "Cross-Origin-Opener-Policy": "same-origin",
  "Cross-Origin-Resource-Policy": "same-origin",
  "Referrer-Policy": "no-referrer",
  "X-Content-Type-Options": "nosniff",
  "Cache-Control": "no-cache",
};

/** A phone that sleeps, or a tunnel that breaks, closes nothing: its page would own and watch sessions for good. */
const PING = { everyMs: 3000, missesAllowed: 4 };
const PIECE_BYTES = 32 * 1024;

const NEEDS_LINK =
  'This secret is incomplete, or was replaced. Open the whole link that "moorage serve" prints.';

function targetOf({ url = "" }: IncomingMessage) {
  const [path, query] = url.split("?");
  return { path, query: new URLSearchParams(query) };
}

/** A browser that still holds a secret as a cookie would go on sending it to every port. */
const expiredCookies = ({ headers }: IncomingMessage) =>
  (headers.cookie?.match(/(?<=^|; )moorage-[0-9a-f]+(?==)/g) ?? []).map(
    (name) => `${name}=; Max-Age=0; Path=/`,
  );

/** A ping goes between two pieces, since its pong is all that shows a long message making its way over a slow link. */
function sendInPieces(socket: WebSocket, text: string): void {
  let rest = Buffer.from(text);
  for (; rest.length > PIECE_BYTES; rest = rest.subarray(PIECE_BYTES)) {
    socket.send(rest.subarray(0, PIECE_BYTES), { binary: false, fin: false });
    socket.ping();
  }
  socket.send(rest, { binary: false });
}

function socketChannel(socket: WebSocket, wire: Duplex): Channel {
  const { channel, incoming } = openChannel({
    send: (text) =>
      socket.bufferedAmount > UNREAD.cutOffAbove ? socket.terminate() : sendInPieces(socket, text),
    close: () => socket.close(),
  });
  let misses = 0;
  const pinging = setInterval(
    () => (misses++ < PING.missesAllowed ? socket.ping() : socket.terminate()),
    PING.everyMs,
  );
  // Any byte counts, since on a slow link a pong waits behind a whole paste.
  wire.on("data", () => {
    misses = 0;
  });
  socket.on("message", (data) => incoming.message(String(data)));
  // A close follows every error.
  socket.on("error", () => {});
  socket.on("close", () => {
    clearInterval(pinging);
    incoming.close();
  });
  return channel;
}

/** `port` must be had. Without it, the `preferred` one is taken if it is free, and otherwise any. */
type Place = { address: string; port: number | undefined; preferred: number | null };

async function listen(server: Server, { address, port, preferred }: Place): Promise<number> {
  try {
    await once(server.listen(port ?? preferred ?? 0, address), "listening");
    return (server.address() as AddressInfo).port;
  } catch (error) {
    if (port === undefined && preferred) return listen(server, { address, port, preferred: null });
    throw codeOf(error) === "EADDRINUSE"
      ? new Error(`Port ${port} is in use. Choose another with --port.`)
      : error;
  }
}

/** Serves the renderer to a browser, and hands each page's WebSocket to `accept`. */
export async function serveBrowser(
  { store, ...place }: Place & { store: LinkSecret },
  accept: (channel: Channel) => void,
): Promise<{ link: string; port: number; close(): void }> {
  const { address } = place;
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
  // `dev` looks a file up at each request. Otherwise one that an upgrade has removed would crash the supervisor.
  const files = sirv(packageFile("out/renderer"), { etag: true, dev: true });
  const sockets = new WebSocketServer({ noServer: true, maxPayload: LIMITS.messageBytes });

  const doorkeeper = new Doorkeeper();
  const keyAt = ({ socket }: IncomingMessage) => pageKey(secret, socket.localPort ?? 0);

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

    response.setHeader("Set-Cookie", expiredCookies(request));
    const { path, query } = targetOf(request);

    if (!isOurHost(request) || (request.headers.origin && !isOurOrigin(request))) {
      deny(403, "Moorage answers only its own pages, at its own address.");
    } else if (query.has("secret")) {
      if (!isSameSecret(query.get("secret"), secret)) return deny(401, NEEDS_LINK);
      response
        .writeHead(303, { "Cache-Control": "no-store", Location: `/${KEY_FRAGMENT}${keyAt(request)}` })
        .end();
    } else if (path === CHALLENGE_PATH) {
      const challenge = doorkeeper.challenge(keyAt(request), query.get("nonce") ?? "");
      response.writeHead(200, { "Content-Type": "application/json" }).end(JSON.stringify(challenge));
    } else if (path === SOCKET_PATH) {
      if (doorkeeper.admits(keyAt(request), query)) response.writeHead(204).end();
      else deny(401, NEEDS_LINK);
    }
    // A reload brings no secret, and the app's own files hold nothing of the user's.
    else files(request, response);
  });

  server.on("upgrade", (request, socket, head) => {
    refreshSecret();
    socket.on("error", () => {});
    const { path, query } = targetOf(request);
    if (
      path === SOCKET_PATH &&
      isOurHost(request) &&
      isOurOrigin(request) &&
      doorkeeper.admits(keyAt(request), query)
    ) {
      sockets.handleUpgrade(request, socket, head, (upgraded) => accept(socketChannel(upgraded, socket)));
    } else socket.end("HTTP/1.1 403 Forbidden\r\nConnection: close\r\n\r\n");
  });

  const port = await listen(server, place);
  const stopWatching = store.watch(refreshSecret);
  const host = ["0.0.0.0", "::"].includes(address)
    ? hostname()
    : address.includes(":")
      ? `[${address}]`
      : address;
  return {
    link: `http://${host}:${port}/?secret=${secret}`,
    port,
    close() {
      stopWatching();
      for (const socket of sockets.clients) socket.terminate();
      server.close();
      server.closeAllConnections();
    },
  };
}
