import PQueue from "p-queue";
import { createStore } from "zustand";
import type { Client } from "../../protocol/client.ts";
import type { StreamEnd } from "../../protocol/messages.ts";
import type { Reply } from "../../protocol/reply.ts";
import { stayConnected, type Transport } from "./connection.ts";
import { createDrafts } from "./drafts.ts";
import { isRemote, nameAmong } from "./machines.ts";
import { createNames, type Named } from "./names.ts";
import { createTopics, followOwnTopics, type Topics } from "./topics.ts";
import { createUnsentTasks } from "./unsent-tasks.ts";

export type Interruption = { why: StreamEnd; reason: string };
/** A text that is being written for a node. `id` is that of the prompt which it `edits`, or will be. */
export type Composition = {
  id: string;
  text: string;
  edits: boolean;
  isForShell: boolean;
  failure: string | null;
};
export type Supervisor = ReturnType<typeof createSupervisor>;

/** Where a supervisor is that is not the window's own. */
export type RelayOrigin = {
  destination: string;
  /** To the window's own supervisor, which carries it. */
  callHome: Client["call"];
  follow(topics: Topics, client: Client): void;
};

/** One supervisor as a window knows it: the connection, and all that is kept under its ids. */
export function createSupervisor(transport: Transport, relay: RelayOrigin | null = null) {
  const lifetime = new AbortController();
  const topics = createTopics();
  const { connection, call, retryNow, restart } = stayConnected(transport, lifetime.signal, (client) =>
    (relay?.follow ?? followOwnTopics)(topics, client),
  );
  const nodeOf = (nodeId: string | null) => topics.workspace.getState().nodes.find(({ id }) => id === nodeId);
  const nameOfMachine = (machine: string) =>
    nameAmong(topics.machines.getState(), machine, relay?.destination);
  const names = createNames(topics, nameOfMachine);

  const welcomeFailure = createStore<string | null>(() => null);
  async function welcome() {
    welcomeFailure.setState(null);
    const reply = await call("project.welcome", {});
    if (!reply.ok && connection.getState().client) welcomeFailure.setState(reply.reason);
  }
  connection.subscribe(({ client }, before) => !relay && client && client !== before.client && welcome());

  /** By run. They outlast the terminal, so that panning back to it does not take it from another program. */
  const interruptions = createStore<Record<string, Interruption | null>>(() => ({}));
  // A failure belongs to the connection, and the link, that it happened on. The next one gets its own try.
  function forgetFailures() {
    const lasting = Object.entries(interruptions.getState()).filter(([, last]) => last?.why === "elsewhere");
    interruptions.setState(Object.fromEntries(lasting), true);
  }
  connection.subscribe(forgetFailures);
  topics.machines.subscribe(forgetFailures);

  return {
    ...topics,
    relay,
    connection,
    call,
    retryNow,
    restart,
    reload: transport.reload,
    welcome,
    welcomeFailure,
    nodeOf,
    nameOfMachine,
    names,
    nameOf: (named: Named) => names.getState().of(named),
    /** It is not the machine of the window's own supervisor. */
    isElsewhere: (machine: string) => relay !== null || isRemote(machine),
    drafts: createDrafts(topics.workspace, call),
    interruptions,
    /** By run: something typed may not have arrived, so nothing is sent until the user has seen that. */
    gaps: createStore<Record<string, boolean>>(() => ({})),
    /** How the last wake went, by the run that it was to follow. A later run starts with no failure. */
    wakes: createStore<Record<string, Reply | "under-way">>(() => ({})),
    /** By node. They outlast its terminal, and its run. */
    compositions: createStore<Record<string, Composition | null>>(() => ({})),
    unsentTasks: createUnsentTasks(topics, relay?.destination, lifetime.signal),
    /** Hundreds of cards, or of changed files, can come into view at once. */
    screenReads: new PQueue({ concurrency: 2 }),
    signal: lifetime.signal,
    close: () => lifetime.abort(),
  };
}
