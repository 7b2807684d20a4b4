import { setTimeout as delay } from "node:timers/promises";
import { openProfile } from "../core/store/profile.ts";
import type { CoreOptions } from "../core/supervisor/core.ts";
import { type Reached, reachSupervisor, startSupervisor } from "../core/supervisor/reach.ts";
import { channelPair } from "../core/supervisor/transports/channels.ts";
import { Client } from "../protocol/client.ts";
import type { InputOf, OperationName, OutputOf } from "../protocol/operations.ts";
import { unwrap } from "../protocol/reply.ts";
import { answerQuestions } from "./questions.ts";

export type Call = <Name extends OperationName>(name: Name, input: InputOf<Name>) => Promise<OutputOf<Name>>;

const HELLO_TIMEOUT_MS = 3000;
/** How long to queue behind other commands for the lock. A reader can do without it, and none of them owns a session. */
const PATIENCE_MS = { read: 2500, owner: 2500, write: 90_000 };

type Link = { client: Client; close(): void };

function linkTo(reached: Reached): Link {
  if ("channel" in reached) {
    const client = new Client(reached.channel, "command");
    return { client, close: () => client.close() };
  }
  const [near, far] = channelPair();
  reached.supervisor.accept(far);
  return { client: new Client(near, "command"), close: () => reached.supervisor.stop() };
}

async function openLink(intent: keyof typeof PATIENCE_MS): Promise<Link> {
  const options: CoreOptions = {
    profile: openProfile(process.env),
    role: "command",
    environment: process.env,
  };
  const deadline = performance.now() + PATIENCE_MS[intent];
  do {
    const reached = await reachSupervisor(options, deadline - performance.now());
    if (!reached) break;
    const link = linkTo(reached);
    const hello = await Promise.race([link.client.ready, delay(HELLO_TIMEOUT_MS, null, { ref: false })]);
    if (hello?.ok) return link;
    link.close();
    if (!hello) break;
    // With no refusal, that supervisor quit as we came.
    const { refusal } = await link.client.closed;
    if (refusal) throw new Error(refusal);
  } while (performance.now() < deadline);

  const supervisor = await startSupervisor({ ...options, role: "read-only" });
  if (!supervisor) throw new Error("The supervisor does not answer.");
  return linkTo({ supervisor });
}

/** Does some work through the running supervisor, or as the supervisor if there is none. */
export async function withSupervisor<Result>(
  intent: keyof typeof PATIENCE_MS,
  work: (call: Call, client: Client) => Promise<Result>,
): Promise<Result> {
  const { client, close } = await openLink(intent);
  const call: Call = async (name, input) => {
    // Only a command that names another machine offers to answer, or it would take a window's questions.
    if (name === "machine.find" || name === "machine.list") answerQuestions(client);
    return unwrap(await client.call(name, input)) as OutputOf<typeof name>;
  };
  try {
    return await work(call, client);
  } finally {
    close();
  }
}
