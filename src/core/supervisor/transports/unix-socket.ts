import { once } from "node:events";
import { chmodSync, rmSync } from "node:fs";
import { connect, createServer, type Server, type Socket } from "node:net";
import type { Channel } from "../../../protocol/channel.ts";
import { LIMITS, TOO_LARGE } from "../../../protocol/limits.ts";
import { codeOf } from "../../../protocol/reply.ts";
import { openChannel, refuse } from "./channels.ts";

/** One message a line. */
function lineChannel(socket: Socket, maxLength: number): Channel {
  const { channel, incoming } = openChannel({
    send: (text) => socket.write(`${text.replaceAll("\n", " ")}\n`),
    close: () => socket.destroySoon(),
  });
  let unfinished = "";
  socket.setEncoding("utf8").on("data", (chunk: string) => {
    const [first = "", ...rest] = chunk.split("\n");
    const lines = [unfinished + first, ...rest];
    unfinished = lines.pop() ?? "";
    for (const line of lines) incoming.message(line);
    if (unfinished.length > maxLength) {
      socket.pause();
      refuse(channel, TOO_LARGE);
    }
  });
  // A close follows every error.
  socket.on("error", () => {}).on("close", incoming.close);
  return channel;
}

/** Only for the holder of the lock, since it removes the socket that a killed supervisor left. */
export async function listenOnSocket(path: string, accept: (channel: Channel) => void): Promise<Server> {
  rmSync(path, { force: true });
  const server = createServer((socket) => accept(lineChannel(socket, LIMITS.messageBytes))).listen(path);
  await once(server, "listening");
  chmodSync(path, 0o600);
  return server;
}

/** Null if nobody takes the connection. */
export async function connectToSocket(path: string): Promise<Channel | null> {
  const socket = connect(path);
  try {
    await once(socket, "connect");
    return lineChannel(socket, Number.POSITIVE_INFINITY);
  } catch (error) {
    if (["ENOENT", "ECONNREFUSED", "ECONNRESET", "EAGAIN"].includes(codeOf(error))) return null;
    throw error;
  }
}
