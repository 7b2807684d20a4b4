import type { Readable, Writable } from "node:stream";
import { type Channel, UNREAD } from "../../../protocol/channel.ts";
import { LIMITS, TOO_LARGE } from "../../../protocol/limits.ts";
import { NO_DAEMON } from "../../../protocol/message-text.ts";
import { type ClientMessage, readClientMessage } from "../../../protocol/messages.ts";
import type { Pass } from "../../../protocol/relays.ts";
import { reasonOf } from "../../../protocol/reply.ts";
import { describeVersion, VERSION } from "../../../protocol/version.ts";
import { RELAY_GREETING, RELAY_PINGS } from "../../machine/relay-wire.ts";
import { openChannel, refuse, relay, withFirstMessage } from "../transports/channels.ts";
import { asLine, lineSplitter } from "../transports/lines.ts";
import { connectToSocket } from "../transports/unix-socket.ts";

const START_IT = `${NO_DAEMON} Run "moorage daemon install" on that machine, or "moorage daemon" to try it out.`;

/** It closes when the guest has been silent for too long, or has stopped reading. */
function guestChannel(input: Readable, output: Writable): Channel {
  function write(text: string): void {
    if (output.writableLength > UNREAD.cutOffAbove) close();
    else output.write(text);
  }
  function close(): void {
    clearInterval(watch);
    input.destroy();
    queueMicrotask(incoming.close);
  }
  const { channel, incoming } = openChannel({ send: (text) => write(asLine(text)), close });

  // Counted in beats, so that a machine which was itself held up does not take that for silence.
  let silentMs = 0;
  const watch = setInterval(() => {
    silentMs += RELAY_PINGS.everyMs;
    if (silentMs >= RELAY_PINGS.goneAfterMs) close();
  }, RELAY_PINGS.everyMs);
  const split = lineSplitter(
    LIMITS.messageBytes,
    (line) => (line.trim() === "" ? write("\n") : incoming.message(line)),
    () => refuse(channel, TOO_LARGE),
  );
  // On a line of its own, whatever the login has printed.
  write(`\n${RELAY_GREETING}\n`);
  input.setEncoding("utf8").on("end", close).on("error", close);
  input.on("data", (chunk: string) => {
    silentMs = 0;
    split(chunk);
  });
  return channel;
}

/**
 * The hello that the supervisor gets in place of the guest's. It has this version, so a supervisor that is too old
 * to know of a pass refuses it, whatever the guest says that it is.
 */
function helloFor(first: string, pass: Pass): ClientMessage {
  const hello = readClientMessage(first);
  if (typeof hello === "string" || hello.type !== "hello")
    throw new Error("The first message must be a hello.");
  const [theirs, ours] = [{ protocol: hello.version, release: hello.release }, VERSION].map(describeVersion);
  if (theirs !== ours)
    throw new Error(
      `Moorage is version ${ours} there and ${theirs} here, and the two cannot talk. Update the older one.`,
    );
  // A pid or a run of another machine could be taken for one of this.
  const origin = { pid: pass.pid, isAgent: hello.origin?.isAgent ?? false };
  return { ...hello, kind: hello.kind === "window" ? "window" : "command", origin, pass };
}

/** Carries one guest to this machine's supervisor, and settles when either has gone. It never becomes the supervisor. */
export async function serveRelay(
  input: Readable,
  output: Writable,
  pass: Pass,
  socket: () => Promise<string>,
) {
  const opened = await withFirstMessage(guestChannel(input, output));
  if (!opened) return;
  try {
    const hello = helloFor(opened.first, pass);
    const supervisor = await connectToSocket(await socket());
    if (!supervisor) throw new Error(START_IT);
    // The guest's own hello follows, and a supervisor takes no notice of a second.
    await relay(opened.channel, supervisor, hello);
  } catch (error) {
    refuse(opened.channel, reasonOf(error));
  }
}
