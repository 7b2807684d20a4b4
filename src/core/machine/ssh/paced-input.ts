import { once } from "node:events";
import type { Writable } from "node:stream";
import { Pace } from "../../../protocol/pace.ts";
import { newId } from "../../support/ids.ts";
import { type FedResult, type Feed, fedScript, pour, resultOfFed, writeTo } from "../feed.ts";
import { type ChannelSource, type Opening, openChannelOn, type Slot } from "./channels.ts";
import type { Master } from "./master.ts";
import { afterMarker, remoteCommand } from "./remote-command.ts";
import { spawnSsh } from "./route.ts";

/** Two of these are as much as ssh itself lets be under way. */
const LARGEST_PIECE_BYTES = 1024 * 1024;

export const newPace = (): Pace => new Pace(LARGEST_PIECE_BYTES);

/** Writes to one of a master's channels. Only two pieces wait for their echo, so a key finds little before it. */
export function pourPaced(master: Master, input: Writable, feed: Feed, pace = newPace()): Promise<void> {
  let earlier = Promise.resolve(true);
  function write(piece: Uint8Array): Promise<boolean> {
    const before = earlier;
    earlier = pace.time(writeTo(input, piece).then((isTaken) => isTaken && master.heartbeat.echo()));
    return before;
  }
  return pour(feed, write, () => pace.bytes);
}

type Channel = { child: ReturnType<typeof spawnSsh>; master: Master; close(): void };

/** Input begins only after the marker, since a login script could read some of it. */
function open({ master, release, overdue }: Slot, script: string): Promise<Opening<Channel>> {
  const marker = newId();
  const command = remoteCommand(marker, script);
  const child = spawnSsh(master.channelArgv("transfer", command), { env: master.environment });
  const close = () => {
    child.kill("SIGKILL");
    for (const stream of child.stdio) stream?.destroy();
  };
  const stopListening = master.onClose(close);
  overdue.addEventListener("abort", close);
  const closed = once(child, "close").finally(() => {
    stopListening();
    release();
  });
  return new Promise((resolve, reject) => {
    const look = afterMarker(marker, () => {
      child.stdout.off("data", look);
      resolve({ channel: { child, master, close } });
    });
    child.stdout.setEncoding("utf8").on("data", look);
    closed.then(() => resolve({ cause: "The machine did not open a channel." }), reject);
  });
}

/** On a channel of its own. */
export async function feedOverLink(link: ChannelSource, argv: string[], feed: Feed): Promise<FedResult> {
  const fence = newId();
  const { child, master, close } = await openChannelOn(link, "transfer", (slot) =>
    open(slot, fedScript(argv, fence)),
  );
  const result = await resultOfFed(child, fence, pourPaced(master, child.stdin, feed)).finally(close);
  if (!result) throw new Error(`The connection to ${link.destination} was lost.`);
  return result;
}
