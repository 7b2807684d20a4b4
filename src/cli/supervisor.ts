import { setTimeout as delay } from "node:timers/promises";
import { knownSocket } from "../core/store/known-socket.ts";
import type { CoreOptions } from "../core/supervisor/core.ts";
import { loadProfile, type Reached, reachSupervisor, startSupervisor } from "../core/supervisor/reach.ts";
import { channelPair } from "../core/supervisor/transports/channels.ts";
import { connectToSocket } from "../core/supervisor/transports/unix-socket.ts";
import { Client, LOST } from "../protocol/client.ts";
import type { InputOf, OperationName, OutputOf } from "../protocol/operations.ts";
import { attempt, reasonOf, unwrap } from "../protocol/reply.ts";
import { VERSION } from "../protocol/version.ts";
import { answerQuestions } from "./ask.ts";
import { earlyLogin } from "./early-login.ts";
import { origin } from "./origin.ts";
import { chosenRelay } from "./relay-choice.ts";
import { connectToRelay, mayPass } from "./relay-client.ts";
import { offerRestart } from "./restart.ts";

export type Call = <Name extends OperationName>(name: Name, input: InputOf<Name>) => Promise<OutputOf<Name>>;

const HELLO_TIMEOUT_MS = 3000;
/** How long to queue behind other commands for the lock. A reader can do without it, and none of them owns a session. */
const PATIENCE_MS = { read: 2500, owner: 2500, search: 2500, write: 90_000 };

type Intent = keyof typeof PATIENCE_MS;

const PING_MS = 1000;
/** A change cannot be made without the supervisor, so one that is only starved of memory gets longer. */
const WRITE_SILENCE_MS = 20_000;
/** A link that is dead says so itself, and on a slow one a ping waits behind the longest prompt. */
const RELAY_SILENCE_MS = 300_000;

type Link = { client: Client; isOwn: boolean; close(): void | Promise<void> };

function linkTo(reached: Reached): Link {
  if ("channel" in reached) {
    const client = new Client(reached.channel, "command", VERSION, origin);
    return { client, isOwn: false, close: () => client.close() };
  }
  const [near, far] = channelPair();
  reached.supervisor.accept(far);
  return {
    client: new Client(near, "command", VERSION, origin),
    isOwn: true,
    close: () => reached.supervisor.finish(),
  };
}

async function coreOptions(role: CoreOptions["role"]): Promise<CoreOptions> {
  const early = earlyLogin();
  return {
    profile: await loadProfile(process.env),
    role,
    environment: process.env,
    borrowed: early?.ok ? early.machine : undefined,
  };
}

async function openReadOnly(): Promise<Link> {
  const supervisor = await startSupervisor(await coreOptions("read-only"));
  if (!supervisor) throw new Error("The supervisor does not answer.");
  return linkTo({ supervisor });
}

export const socketHere = async () => knownSocket(process.env) ?? (await loadProfile(process.env)).socket;

async function linkToRelay(destination: string): Promise<Link> {
  const client = await connectToRelay(destination, await socketHere());
  return { client, isOwn: false, close: () => client.close() };
}

async function openLink(intent: Intent): Promise<Link> {
  const relay = chosenRelay();
  if (relay !== null) return linkToRelay(relay);
  const deadline = performance.now() + PATIENCE_MS[intent];
  do {
    const channel = await connectToSocket(await socketHere());
    // Building the index can take minutes, so it takes the lock only if the profile cannot be read without it.
    const unlocked = !channel && intent === "search" && (await openReadOnly().catch(() => null));
    if (unlocked) return unlocked;
    const reached = channel
      ? { channel }
      : await reachSupervisor(await coreOptions("command"), deadline - performance.now());
    if (!reached) break;
    const link = linkTo(reached);
    const hello = await Promise.race([link.client.ready, delay(HELLO_TIMEOUT_MS, null, { ref: false })]);
    if (hello?.ok) return link;
    await link.close();
    if (!hello) break;
    // With no refusal, that supervisor quit as we came.
    const { refusal } = await link.client.closed;
    if (refusal) return offerRestart(refusal).then(() => openLink(intent));
  } while (performance.now() < deadline);

  return openReadOnly();
}

/** Settles if the supervisor stops answering while work is in hand. A call that is merely slow is not that. */
async function fallsSilent(client: Client, patienceMs: number): Promise<"silent"> {
  const pause = (ms: number) => delay(ms, null, { ref: false });
  for (;;) {
    await pause(PING_MS);
    const reply = await Promise.race([client.call("machine.list", {}), pause(patienceMs)]);
    if (!reply) return "silent";
    // The connection has closed, which the work hears of itself.
    if (!reply.ok) return new Promise(() => {});
  }
}

/** `isAlone`: no supervisor runs, and this command stands in for one until it exits. */
type Work<Result> = (call: Call, client: Client, isAlone: boolean) => Promise<Result>;

function start<Result>({ client, isOwn }: Link, work: Work<Result>): Promise<Result> {
  const call: Call = async (name, input) => {
    // Only a command that names another machine offers to answer, or it would take a window's questions.
    if (name === "machine.find" || name === "machine.list") answerQuestions(client);
    return unwrap(await client.call(name, input)) as OutputOf<typeof name>;
  };
  return work(call, client, isOwn);
}

const STOPPED_ANSWERING =
  'The supervisor stopped answering. It may still do this once it goes on: see "moorage status".';

/** Does some work through the running supervisor, or as the supervisor if there is none. */
export const withSupervisor = async <Result>(intent: Intent, work: Work<Result>): Promise<Result> =>
  workThrough(await openLink(intent), intent, work);

async function workThrough<Result>(link: Link, intent: Intent, work: Work<Result>): Promise<Result> {
  // Such work can be done again without the supervisor, but only on this machine.
  const onlyReads = (intent === "read" || intent === "search") && chosenRelay() === null;
  const done = start(link, work).then(
    (result) => ({ result }),
    (error) => (onlyReads && reasonOf(error) === LOST ? ("silent" as const) : Promise.reject(error)),
  );
  const silence = link.isOwn
    ? []
    : [
        fallsSilent(
          link.client,
          chosenRelay() ? RELAY_SILENCE_MS : onlyReads ? HELLO_TIMEOUT_MS : WRITE_SILENCE_MS,
        ),
      ];
  const outcome = await Promise.race([done, ...silence]).finally(link.close);
  if (outcome !== "silent") return outcome.result;
  if (!onlyReads) throw new Error(STOPPED_ANSWERING);
  const readOnly = await openReadOnly();
  return start(readOnly, work).finally(readOnly.close);
}

const RETURN_MS = 60_000;

/** It never takes the lock, which the next supervisor needs. */
async function linkToNext(signal: AbortSignal): Promise<Link> {
  for (const deadline = performance.now() + RETURN_MS; performance.now() < deadline; await delay(100)) {
    signal.throwIfAborted();
    const channel = await connectToSocket((await loadProfile(process.env)).socket);
    if (channel) return linkTo({ channel });
  }
  throw new Error(
    `The supervisor has stopped, and no other came within a minute. Prompts that it had stored are kept: see "moorage prompts".`,
  );
}

const RELAY_RETRY_MS = 2000;

/** Its link may come back, or its daemon. Any other refusal is final, as is a login that needs the user. */
async function linkToRelayAgain(destination: string, signal: AbortSignal): Promise<Link> {
  for (const deadline = performance.now() + RETURN_MS; ; await delay(RELAY_RETRY_MS)) {
    signal.throwIfAborted();
    const reply = await attempt(async () => ({ link: await linkToRelay(destination) }));
    if (reply.ok) return reply.link;
    if (!mayPass(reply.reason) || performance.now() > deadline)
      throw new Error(`${reply.reason} Prompts that it had stored are kept: see "moorage prompts".`);
  }
}

/** For work that can be done twice. If the supervisor goes, it is done again through the next. It throws the signal's reason. */
export async function throughRestarts<Result>(signal: AbortSignal, work: Work<Result>): Promise<Result> {
  const aborted = new Promise<never>((_, reject) =>
    signal.addEventListener("abort", () => reject(signal.reason)),
  );
  aborted.catch(() => {});
  const relay = chosenRelay();
  for (
    let link = await openLink("write");
    ;
    link = await (relay === null ? linkToNext(signal) : linkToRelayAgain(relay, signal))
  ) {
    try {
      return await workThrough(link, "write", (...given) => Promise.race([work(...given), aborted]));
    } catch (error) {
      if (![LOST, STOPPED_ANSWERING].includes(reasonOf(error))) throw error;
    }
  }
}
