import { once } from "node:events";
import { chmodSync, rmSync } from "node:fs";
import { connect, createServer, type Server, type Socket } from "node:net";
import { type Channel, UNREAD } from "../../../protocol/channel.ts";
import { LIMITS, TOO_LARGE } from "../../../protocol/limits.ts";
import { codeOf } from "../../../protocol/reply.ts";
import { openChannel, refuse } from "./channels.ts";
import { asLine, lineSplitter } from "./lines.ts";

/** How long a peer has to read the last messages of a connection that we have closed. */
const FAREWELL_MS = 60_000;

const IN_SANDBOX =
  'An agent\'s sandbox is the usual cause. Have the agent run this command outside its sandbox, or give it "moorage mcp" as an MCP server, which runs outside.';

/** One message a line. */
function lineChannel(socket: Socket, maxLength: number): Channel {
  const { channel, incoming } = openChannel({
    send(text) {
      if (socket.writableLength > UNREAD.cutOffAbove) socket.destroy();
      else if (socket.writable) socket.write(asLine(text));
    },
    // Only our half: a peer whose write fails drops its end, with whatever it had not yet read.
    close() {
      socket.removeAllListeners("data").end(incoming.close).unref();
      const timer = setTimeout(() => socket.destroy(), FAREWELL_MS).unref();
      socket.once("close", () => clearTimeout(timer));
    },
  });
  socket.setEncoding("utf8").on(
    "data",
    lineSplitter(maxLength, incoming.message, () => refuse(channel, TOO_LARGE)),
  );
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
    if (["EPERM", "EACCES"].includes(codeOf(error)))
      throw new Error(`${path} may not be connected to. ${IN_SANDBOX}`);
    throw error;
  }
}
