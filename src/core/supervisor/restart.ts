import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { createInterface } from "node:readline";
import { setTimeout as delay } from "node:timers/promises";
import { Client } from "../../protocol/client.ts";
import { failure, type Reply, reasonOf } from "../../protocol/reply.ts";
import { REAPER_OFF, settingEntries } from "../../protocol/settings.ts";
import { otherVersionIn, VERSION, type Version } from "../../protocol/version.ts";
import { endSupervisor, findSupervisor } from "../lifecycle/end-supervisor.ts";
import { userEnvironment } from "../machine/environment.ts";
import { LocalMachine } from "../machine/local.ts";
import type { ProcessRow } from "../machine/snapshot.ts";
import { openProfile, type Profile } from "../store/profile.ts";
import { openHome } from "../store/profile-files.ts";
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
  ...CARRIED.filter((name) => name !== "ELECTRON_RUN_AS_NODE"),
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
export async function greet(
  { socket }: Profile,
  version: Version,
  waitMs = 0,
): Promise<number | "welcome" | null> {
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

/** The words that start a daemon or a server again. Null for the desktop app. */
function wordsOf({ argv, ports }: ProcessRow): string[] | null {
  const script = argv.findIndex((word, index) => index > 0 && /(^|\/)moorage(\.js)?$/.test(word));
  if (script < 0 || argv.includes("--class=moorage")) return null;
  const words = argv.slice(script + 1);
  if (words.includes("daemon")) return ["daemon"];
  // A bare `moorage` serves too, where it cannot open a window. On the same port, open pages come back.
  return [...(words.includes("serve") ? words : ["serve"]), ...(ports?.[0] ? ["--port", `${ports[0]}`] : [])];
}

/** Starts it once `afterPid` has gone. Says what was seen, and throws unless that was its word that it is ready. */
async function startSuccessor(
  { row, variables, folder }: Old,
  environment: NodeJS.ProcessEnv,
  afterPid: number,
) {
  const words = wordsOf(row);
  if (!words) return "The desktop app has quit: open it again.";
  const service = describeService(environment, process.platform);
  if (words[0] === "daemon" && existsSync(service.path)) {
    const problems = await tellSystem(service.stop).then(() => tellSystem(service.start));
    if (problems.length === 0) return "The daemon's service was restarted.";
  }
  const env: NodeJS.ProcessEnv = { ...userEnvironment(environment), ELECTRON_RUN_AS_NODE: "1" };
  // Ours stand in only where the system does not show the old ones.
  if (variables.PATH) for (const name of VARIABLES) env[name] = variables[name];
  env.MOORAGE_HOME = (env.MOORAGE_HOME ?? environment.MOORAGE_HOME) && openHome(environment);
  const argv = [`${afterPid}`, process.execPath, packageFile("bin/moorage.js"), "--json", ...words];
  const cwd = folder && existsSync(folder) ? folder : "/";
  const child = spawn("/bin/sh", ["-c", AFTER_EXIT, ...argv], {
    env,
    cwd,
    detached: true,
    stdio: ["ignore", "pipe", "ignore"],
  });
  child.on("error", () => {}).unref();
  const lines = createInterface({ input: child.stdout, signal: AbortSignal.timeout(START_TIMEOUT_MS) });
  const { value: line } = await lines[Symbol.asyncIterator]().next();
  child.stdout.destroy();
  const ready: Reply = line ? JSON.parse(line) : failure("Start it yourself.");
  const command = `"moorage ${words.join(" ")}"`;
  if (!ready.ok) throw new Error(`${command} has quit, and did not start again. ${ready.reason}`);
  return `${command} now runs in the background.`;
}

type Request = {
  /** For a client that was refused. Without it, the supervisor is restarted whatever its version. */
  wanted?: Version;
  /** Called if this very process is about to quit. */
  relaunch?(): void;
};

/** Has the supervisor quit, with any of its version that stand by, and starts each daemon or server again. */
export async function restartSupervisor(environment: NodeJS.ProcessEnv, { wanted, relaunch }: Request = {}) {
  const profile = openProfile(environment);
  let answer = await greet(profile, wanted ?? NO_VERSION);
  if (answer === null) throw new Error("No supervisor answers, so there is none to restart.");
  const machine = new LocalMachine(environment);
  const ended: Old[] = [];
  const failures: string[] = [];
  const noteFailure = (error: unknown) => void failures.push(reasonOf(error));
  const startAll = (afterPid?: number) =>
    Promise.all(ended.map((old) => startSuccessor(old, environment, afterPid ?? old.pid).catch(noteFailure)));
  try {
    for (; typeof answer === "number"; answer = await greet(profile, wanted ?? VERSION, TAKEOVER_MS)) {
      const old = await findSupervisor(machine, profile, answer, VARIABLES);
      ended.push(old);
      // This process will not be there to hear how they fare.
      if (answer === process.pid) await Promise.race([startAll(answer), delay(TAKEOVER_MS)]).then(relaunch);
      await endSupervisor(machine, old.row);
    }
  } catch (error) {
    noteFailure(error);
  }
  machine.dispose();
  const outcomes = await startAll();
  const isExpected = failures.length === 0 && ended.some(({ row }) => wordsOf(row));
  if (isExpected && (await greet(profile, wanted ?? VERSION, START_TIMEOUT_MS)) !== "welcome")
    failures.push('But no supervisor of this version answers. Run "moorage daemon install" again.');
  const text = [...outcomes.filter(Boolean), ...failures, "No session was ended."].join(" ");
  if (failures.length > 0) throw new Error(text);
  return text;
}
