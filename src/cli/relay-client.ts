import { setTimeout as delay } from "node:timers/promises";
import { isReachable, type Link } from "../core/machine/link.ts";
import { isRefusal } from "../core/machine/ssh/login.ts";
import { connectToSocket } from "../core/supervisor/transports/unix-socket.ts";
import { type Channel, carriedTo } from "../protocol/channel.ts";
import { Client, LOST } from "../protocol/client.ts";
import { NO_DAEMON } from "../protocol/message-text.ts";
import { unwrap } from "../protocol/reply.ts";
import { VERSION } from "../protocol/version.ts";
import { answerQuestions } from "./ask.ts";
import { onLogOut } from "./early-login.ts";
import { origin } from "./origin.ts";

const HELLO_MS = { here: 3000, there: 60_000 };

/** Whether a failure to connect may be over in a moment. */
export const mayPass = (reason: string): boolean =>
  reason.includes(NO_DAEMON) ||
  (!isRefusal(reason) && /was lost|could not be reached|not answer|stopped answering/.test(reason));

type Way = { channel: Channel; isAgent: boolean };

let ownLink: Link | null = null;

/** Over the login that the supervisor here has or makes. Null if none answers. */
async function throughSupervisor(destination: string, socket: string): Promise<Way | null> {
  const control = await connectToSocket(socket);
  if (!control) return null;
  const client = new Client(control, "command", VERSION, origin);
  try {
    if (!(await Promise.race([client.ready, delay(HELLO_MS.here, null, { ref: false })]))?.ok) return null;
    answerQuestions(client);
    const { isAgent } = unwrap(await client.call("relay.connect", { destination }));
    const channel = await connectToSocket(socket);
    return channel && { channel: carriedTo(destination, channel), isAgent };
  } finally {
    client.close();
  }
}

/** One login serves all of the command's steps. */
async function overOwnLink(destination: string): Promise<Way> {
  const { dialRelay } = await import("../core/supervisor/relay/dial.ts");
  if (!ownLink) {
    const link = await (await import("./own-machine.ts")).linkForRelay(destination);
    onLogOut(() => link.disconnect());
    ownLink = link;
  }
  if (!isReachable({ link: ownLink })) await ownLink.connect();
  ownLink.keep(true);
  return { channel: await dialRelay(ownLink), isAgent: origin.isAgent };
}

/** A client that the Moorage at that destination has accepted. `socket` is where the supervisor here would listen. */
export async function connectToRelay(destination: string, socket: string): Promise<Client> {
  const way =
    (!ownLink && (await throughSupervisor(destination, socket))) || (await overOwnLink(destination));
  const client = new Client(way.channel, "command", VERSION, { pid: origin.pid, isAgent: way.isAgent });
  const hello = await Promise.race([client.ready, delay(HELLO_MS.there, null, { ref: false })]);
  if (hello?.ok) return client;
  client.close();
  if (!hello) throw new Error(`Moorage on ${destination} does not answer.`);
  throw new Error(hello.reason === LOST ? `The connection to ${destination} was lost.` : hello.reason);
}
