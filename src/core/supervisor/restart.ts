import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import { Client } from "../../protocol/client.ts";
import { REAPER_OFF, settingEntries } from "../../protocol/settings.ts";
import { otherVersionIn, VERSION, type Version } from "../../protocol/version.ts";
import { endSupervisor, findSupervisor } from "../lifecycle/end-supervisor.ts";
import { userEnvironment } from "../machine/environment.ts";
import { LocalMachine } from "../machine/local.ts";
import type { ProcessRow } from "../machine/snapshot.ts";
import { openHome, openProfile, type Profile } from "../store/profile.ts";
import { pollUntil } from "../support/clock.ts";
import { packageFile } from "../support/files.ts";
import { CARRIED, describeService, tellSystem } from "./service.ts";
import { connectToSocket } from "./transports/unix-socket.ts";

const HELLO_TIMEOUT_MS = 5000;
/** One that stands by takes over within this time. */
const TAKEOVER_MS = 1500;
const START_TIMEOUT_MS = 30_000;

/** Whatever made the old process what it was. Its successor must not reap what it spared. */
const VARIABLES = [
  ...CARRIED,
  "SSH_AUTH_SOCK",
  REAPER_OFF.variable,
  ...settingEntries.flatMap(([, { variable }]) => variable ?? []),
];

/** A successor waits, since the process that starts it may be the one that quits. */
const AFTER_EXIT = `waited=0
while kill -0 "$0" 2>/dev/null && [ $((waited += 1)) -le 160 ]; do sleep 0.1; done; exec "$@"`;

/** No supervisor is of this version, so each one answers it with its pid. */
const NO_VERSION: Version = { protocol: 0, release: "0" };

/** The pid of the supervisor if it refuses that version, `welcome` if it takes it, and null if none answers in time. */
async function greet({ socket }: Profile, version: Version, waitMs = 0): Promise<number | "welcome" | null> {
  let answer = null as number | "welcome" | null;
  const ask = async () => {
    const channel = await connectToSocket(socket);
    if (!channel) return false;
    const client = new Client(channel, "command", version);
    const hello = await Promise.race([client.ready, delay(HELLO_TIMEOUT_MS, null, { ref: false })]);
    client.close();
    answer = hello && (hello.ok ? "welcome" : (otherVersionIn(hello.reason)?.pid ?? null));
    return answer !== null;
  };
  await pollUntil(ask, waitMs);
  return answer;
}

type Old = Awaited<ReturnType<typeof findSupervisor>>;

/** The program of a daemon or a server, and the words that start it again. Null for the desktop app. */
function commandOf({ argv, ports }: ProcessRow): { program: string[]; words: string[] } | null {
  const end = argv.findIndex((word, index) => index > 0 && /(^|\/)moorage(\.js)?$/.test(word)) + 1;
  if (end === 0 || argv.includes("--class=moorage")) return null;
  const [program, words] = [argv.slice(0, end), argv.slice(end)];
  if (words.includes("daemon")) return { program, words: ["daemon"] };
  // A bare `moorage` serves too, where it cannot open a window. On the same port, open pages come back.
  const port = ports?.[0] ? ["--port", String(ports[0])] : [];
  return { program, words: [...(words.includes("serve") ? words : ["serve"]), ...port] };
}

/** Returns what it did, as a sentence. */
async function startSuccessor({ row, variables }: Old, environment: NodeJS.ProcessEnv): Promise<string> {
  const old = commandOf(row);
  if (!old) return "The desktop app has quit: open it again.";
  const service = describeService(environment, process.platform);
  if (old.words[0] === "daemon" && existsSync(service.path)) {
    await tellSystem(service.stop);
    if ((await tellSystem(service.start)).length === 0) return "The daemon's service was restarted.";
  }
  // The desktop app may be unable to run as the command, and then relies on the old process's own program.
  const isCommand = !process.versions.electron || process.env.ELECTRON_RUN_AS_NODE;
  const program = isCommand ? [process.execPath, packageFile("bin/moorage.js")] : old.program;
  const { MOORAGE_HOME, MOORAGE_SSH_CONFIG } = environment;
  const env = {
    ...userEnvironment(environment),
    MOORAGE_SSH_CONFIG,
    ...variables,
    ELECTRON_RUN_AS_NODE: "1",
  };
  const options = {
    env: { ...env, MOORAGE_HOME: MOORAGE_HOME && openHome(environment) },
    cwd: "/",
    detached: true,
  };
  spawn("/bin/sh", ["-c", AFTER_EXIT, String(row.pid), ...program, ...old.words], {
    ...options,
    stdio: "ignore",
  })
    .on("error", () => {})
    .unref();
  return `"moorage ${old.words.join(" ")}" now runs in the background.`;
}

type Request = {
  /** For a client that was refused. Without it, the supervisor is restarted whatever its version. */
  wanted?: Version;
  /** Called if this very process is about to quit. */
  relaunch?(): void;
};

/** Has the supervisor quit, with any of its version that stand by, and starts each daemon or server again. */
export async function restartSupervisor(
  environment: NodeJS.ProcessEnv,
  { wanted, relaunch }: Request = {},
): Promise<string> {
  const profile = openProfile(environment);
  let answer = await greet(profile, wanted ?? NO_VERSION);
  if (answer === null) throw new Error("No supervisor answers, so there is none to restart.");
  const machine = new LocalMachine(environment);
  const ended: Old[] = [];
  const outcomes = ["No session was ended."];
  const startSuccessors = async () => {
    for (const old of ended.splice(0)) outcomes.unshift(await startSuccessor(old, environment));
  };
  let needsDaemon = false;
  try {
    for (; typeof answer === "number"; answer = await greet(profile, wanted ?? VERSION, TAKEOVER_MS)) {
      const old = await findSupervisor(machine, profile, answer, VARIABLES);
      ended.push(old);
      needsDaemon ||= commandOf(old.row) !== null;
      if (answer === process.pid) await startSuccessors().then(relaunch);
      await endSupervisor(machine, old.row);
    }
  } finally {
    await startSuccessors();
    machine.dispose();
  }
  if (needsDaemon && (await greet(profile, wanted ?? VERSION, START_TIMEOUT_MS)) !== "welcome")
    throw new Error(
      'The supervisor has quit, and none of this version took its place. No session was ended. Start "moorage daemon", or run "moorage daemon install" if it is a service.',
    );
  return outcomes.join(" ");
}
