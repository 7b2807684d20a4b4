import type { Writable } from "node:stream";
import PQueue from "p-queue";
import { UNREAD } from "../../../protocol/channel.ts";
import { VERSION } from "../../../protocol/version.ts";
import { newId } from "../../support/ids.ts";
import { importFromLoginShell } from "../login-shell.ts";
import { RELAY_GREETING, RELAY_PINGS, type RelayListener, type RelayStream } from "../relay-wire.ts";
import { type ChannelSource, type Opening, openChannelOn, type Slot } from "./channels.ts";
import type { Master } from "./master.ts";
import { newPace, pourPaced } from "./paced-input.ts";
import { afterMarker, remoteCommand } from "./remote-command.ts";
import { spawnSsh } from "./route.ts";

const FAREWELL_MS = 10_000;
const KEPT_LENGTH = 1000;
const SENT_AT_ONCE = 4096;

/** Those that lead to `moorage`, to its Node and to its profile. */
const VARIABLES = ["PATH", "MOORAGE_HOME", "XDG_DATA_HOME"];

/** A key that is held to `moorage relay` never runs this. */
const scriptOf = (fence: string) => `${importFromLoginShell(VARIABLES)}
command -v moorage >/dev/null || { echo '${fence} none'; exit; }
moorage relay || echo "${fence} version $(moorage --version 2>/dev/null)"`;

function whyNoRelay(destination: string, verdict: string, complaints: string): string {
  if (verdict === "none")
    return `Moorage is not installed on ${destination}, or its login shell does not find "moorage". Install version ${VERSION.release} there as its manual says (npm install --global, or the .deb), and run "moorage daemon install".`;
  const release = /^version (\d[\w.+-]{0,50})$/.exec(verdict)?.[1];
  return release && complaints.includes("unknown command")
    ? `Moorage on ${destination} is version ${release}, which has no relay. This one is version ${VERSION.release}. Update it there.`
    : `"moorage relay" did not start on ${destination}. ${complaints.replace(/\s+/g, " ")}`.trim();
}

/** In order. A long message goes in pieces, or the link's pings would wait behind it until that counted as lost. */
function pacedStream(master: Master, input: Writable, kill: () => void): RelayStream {
  const [turns, pace] = [new PQueue({ concurrency: 1 }), newPace()];
  let waiting = 0;
  return {
    write(text) {
      waiting += text.length;
      if (waiting + input.writableLength > UNREAD.cutOffAbove) return kill();
      void turns.add(async () => {
        if (text.length <= SENT_AT_ONCE) input.write(text);
        else await pourPaced(master, input, { bytes: [Buffer.from(text)] }, pace);
        waiting -= text.length;
      });
    },
    end() {
      void turns.add(() => {
        input.end();
        setTimeout(kill, FAREWELL_MS).unref();
      });
    },
  };
}

/** Input begins only after the greeting, since a login script could read some of it. */
function open(
  { master, release, overdue }: Slot,
  destination: string,
  listener: RelayListener,
): Promise<Opening<RelayStream>> {
  const fence = newId();
  const command = remoteCommand("''", scriptOf(fence));
  const child = spawnSsh(master.channelArgv("relay", command), { env: master.environment });
  const printed = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const)
    child[name].setEncoding("utf8").on("data", (text: string) => {
      if (!pings) printed[name] = (printed[name] + text).slice(-KEPT_LENGTH);
    });

  function kill(): void {
    child.kill("SIGKILL");
    for (const stream of child.stdio) stream?.destroy();
  }
  const stream = pacedStream(master, child.stdin, kill);
  let pings: NodeJS.Timeout | undefined;
  const stopListening = master.onClose(kill);
  overdue.addEventListener("abort", kill);
  // A job that the login has left behind may keep the channel open.
  child.stdout.on("data", () => pings || (printed.stdout.includes(fence) && setTimeout(kill, 200)));

  return new Promise((resolve, reject) => {
    const take = afterMarker(`${RELAY_GREETING}\n`, (text) => {
      pings ??= setInterval(() => stream.write("\n"), RELAY_PINGS.everyMs).unref();
      resolve({ channel: stream });
      master.heartbeat.hear();
      listener.data(text);
    });
    child.stdout.on("data", take);
    child.on("close", () => {
      stopListening();
      release();
      clearInterval(pings);
      if (pings) return listener.close();
      const verdict = new RegExp(`${fence} (.*)`).exec(printed.stdout)?.[1]?.trim();
      if (verdict) reject(new Error(whyNoRelay(destination, verdict, printed.stderr)));
      else resolve({ cause: `${destination} did not open a channel. ${printed.stderr.trim()}`.trim() });
    });
  });
}

/** Runs `moorage relay` on a channel of its own. */
export const openRelayStream = (link: ChannelSource, listener: RelayListener): Promise<RelayStream> =>
  openChannelOn(link, "relay", (slot) => open(slot, link.destination, listener));
