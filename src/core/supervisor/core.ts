import type { Channel } from "../../protocol/channel.ts";
import { reasonOf } from "../../protocol/reply.ts";
import type { Agent } from "../agents/agent.ts";
import { AgentLibrary } from "../agents/library.ts";
import { Gate } from "../lifecycle/budget/gate.ts";
import { Queue } from "../lifecycle/budget/queue.ts";
import { Startups } from "../lifecycle/budget/startups.ts";
import { Usage } from "../lifecycle/budget/usage.ts";
import { Conversations } from "../lifecycle/conversations.ts";
import { Endings } from "../lifecycle/end-session.ts";
import { Forwards } from "../lifecycle/forwards.ts";
import { Guard } from "../lifecycle/guard.ts";
import { Keepsakes } from "../lifecycle/keepsakes.ts";
import { Imports } from "../lifecycle/outside/imports.ts";
import { Owners } from "../lifecycle/owners.ts";
import { Courier } from "../lifecycle/prompts/courier.ts";
import { PromptQueue } from "../lifecycle/prompts/queue.ts";
import { Waits } from "../lifecycle/prompts/waits.ts";
import { Remembrance } from "../lifecycle/remember.ts";
import { Runs } from "../lifecycle/runs.ts";
import { Sleeps } from "../lifecycle/sleep.ts";
import { Starts } from "../lifecycle/start.ts";
import { StoredConversations } from "../lifecycle/stored-conversations.ts";
import { Digests } from "../lifecycle/tasks/digests.ts";
import { Worktrees } from "../lifecycle/tasks/worktrees.ts";
import { TurnEnds } from "../lifecycle/turn-ends.ts";
import { Undo } from "../lifecycle/undo.ts";
import { Uploads } from "../lifecycle/uploads.ts";
import { Wakes } from "../lifecycle/wake.ts";
import { userEnvironment } from "../machine/environment.ts";
import { LocalMachine } from "../machine/local.ts";
import type { Machine } from "../machine/machine.ts";
import { type Borrowed, Machines } from "../machine/machines.ts";
import { ConversationIndex } from "../search/conversation-index.ts";
import { Activity } from "../sessions/activity.ts";
import { Attention } from "../sessions/attention.ts";
import { Claimants } from "../sessions/claimants.ts";
import { Claims } from "../sessions/claims.ts";
import { Finishing } from "../sessions/finishing.ts";
import { type Fleet, handleOf } from "../sessions/handle.ts";
import { NodeStates } from "../sessions/node-states.ts";
import { OutOfMemory } from "../sessions/out-of-memory.ts";
import { Reader } from "../sessions/reader.ts";
import { Statuses } from "../sessions/statuses.ts";
import { resumptionsOf } from "../store/layout.ts";
import type { Profile } from "../store/profile.ts";
import { withoutSecrets } from "../store/resumption.ts";
import { type Access, openStore, type Store } from "../store/store.ts";
import { Announcer } from "../support/announcer.ts";
import type { StoredText } from "../support/caches.ts";
import { type Clock, systemClock } from "../support/clock.ts";
import { shortFolder } from "../support/files.ts";
import { Onlookers } from "../terminals/onlookers.ts";
import { Terminals } from "../terminals/terminals.ts";
import { Notifier } from "./notifier.ts";
import { Guests } from "./relay/guests.ts";
import { Relays } from "./relay/relays.ts";

/**
 * `resident` serves others and runs the timers. `command` holds the lock for one command's work.
 * `read-only` stands in, without the lock, for a supervisor that does not answer.
 */
type Role = "resident" | "command" | "read-only";

export type CoreOptions = {
  profile: Profile;
  role: Role;
  environment: NodeJS.ProcessEnv;
  clock?: Clock;
  machine?: Machine;
  /** One that a command has logged in to already, and will close itself. */
  borrowed?: Borrowed;
};

/** Null if another process holds that profile's lock. */
export type StartSupervisor = (
  options: CoreOptions,
) => Promise<{ accept(channel: Channel): void; stop(): void } | null>;

/** Builds the layers from the bottom up, and gives each object only what it uses. */
export function createCore(options: CoreOptions, access: Access, startAnother: StartSupervisor) {
  const { profile, role, environment, clock = systemClock } = options;
  const store = openStore(profile, access, environment, clock);
  const { settings, layout, ledger, screens, log, otherProfiles, prompts, marks, summaries } = store;
  const agents = new AgentLibrary(settings, profile.folder, clock);
  const machines = createMachines(options, store, agents, clock);

  const activity = new Activity(store.idleClocks, clock);
  const terminals = new Terminals(machines, store);
  const attention = new Attention({ ...store, terminals, activity, clock, report });
  const claims = new Claims(layout, environment);
  const claimants = new Claimants(clock);
  const finishing = new Finishing(layout);
  const outOfMemory = new OutOfMemory(layout, log, clock);
  const states = new NodeStates(machines, outOfMemory);
  const statuses = new Statuses({
    layout,
    marks,
    prompts,
    summaries,
    claims,
    states,
    activity,
    attention,
    finishing,
    outOfMemory,
  });
  const isResident = role === "resident";
  const reader = new Reader({
    layout,
    log: store.log,
    prompts,
    marks,
    settings,
    claims,
    claimants,
    activity,
    attention,
    isResident,
  });

  const paneVariables: Record<string, string> = environment.MOORAGE_HOME
    ? { MOORAGE_HOME: profile.home }
    : {};
  const transientPid = isResident ? null : process.pid;
  const runs = new Runs({
    terminals,
    layout,
    ledger,
    settings,
    agents,
    paneVariables,
    environment: userEnvironment(environment),
  });
  const remembrance = new Remembrance({ layout, marks, prompts, states, report, isOpen: store.isOpen });
  const undo = new Undo({ layout, marks, prompts, screens, log, states, clock });
  const uploads = new Uploads({ layout, undo, clock });
  const keepsakes = new Keepsakes({ layout, agents, states, undo, uploads });
  const conversations = new Conversations({ layout, otherProfiles, states, agents });
  const searching = { layout, agents, machines, environment, isResident };
  const index = new ConversationIndex({
    ...searching,
    path: profile.searchIndex,
    machine: machines.local.machine,
  });
  const stored = new StoredConversations({ ...searching, reader, states, conversations, index });
  const endings = new Endings({
    layout,
    prompts,
    ledger,
    log,
    settings,
    reader,
    states,
    terminals,
    clock,
    transientPid,
  });
  const sleeps = new Sleeps({
    ...store,
    machines,
    agents,
    reader,
    states,
    claims,
    activity,
    runs,
    remembrance,
    keepsakes,
    endings,
  });
  const imports = new Imports({ ...store, machines, states, agents, conversations, keepsakes, clock });
  const usage = new Usage({ ...store, clock, report });
  const [queue, startups] = [new Queue(store), new Startups({ ...store, states, usage })];
  const gate = new Gate({
    ...store,
    states,
    reader,
    queue,
    startups,
    usage,
    sleeps,
    clock,
    isResident,
    report,
  });
  const planning = { ...store, agents, conversations, runs, remembrance, states, gate, queue };
  const starts = new Starts({ ...planning, machines, endings, clock });
  const wakes = new Wakes({ ...planning, activity, usage, sleeps });
  const owners = new Owners({ layout, states, statuses, claims, claimants, clock });
  const turnEnds = new TurnEnds({ ...store, agents, states, attention, remembrance, clock, report });
  const prompting = {
    ...store,
    machines,
    states,
    activity,
    reader,
    gate,
    queue,
    wakes,
    turnEnds,
    remembrance,
    isResident,
  };
  const courier = new Courier({ ...prompting, report });
  const [promptQueue, waits] = [
    new PromptQueue({ ...prompting, courier }),
    new Waits({ ...prompting, courier }),
  ];

  const digests = new Digests({ ...store, states, runs, turnEnds, report });
  const notifier = new Notifier({ ...store, machines, attention, statuses, digests, clock });

  const failed = new Announcer<{ task: string; reason: string }>();
  /** For a failure that nobody is waiting to hear of. */
  function report(task: string, error: unknown): void {
    if (!store.isOpen()) return;
    console.error(`moorage: ${task}: ${reasonOf(error)}`);
    failed.announce({ task, reason: reasonOf(error) });
  }

  const setting = { role, isResident, profile, environment, clock, startAnother, failed, report };
  const reading = {
    activity,
    attention,
    claims,
    claimants,
    finishing,
    outOfMemory,
    states,
    statuses,
    reader,
  };
  const acting = {
    ...{ gate, queue, startups, usage },
    runs,
    conversations,
    endings,
    starts,
    sleeps,
    imports,
    wakes,
    owners,
    undo,
    remembrance,
    keepsakes,
    uploads,
    ...{ turnEnds, courier, promptQueue, waits },
    ...{ digests, notifier, worktrees: new Worktrees({ ...store, isResident }) },
    ...{ index, stored },
    forwards: new Forwards(machines.local.machine),
    guard: new Guard(layout),
  };
  const relaying = {
    relays: new Relays({ ...store, machines, clock, report }),
    guests: new Guests(layout, clock),
    onlookers: new Onlookers(machines),
  };
  return { ...setting, ...store, agents, machines, terminals, ...reading, ...acting, ...relaying };
}

/** Everything that an operation may use. No folder below this one knows of it. */
export type Core = ReturnType<typeof createCore>;

function createMachines(
  options: CoreOptions,
  { layout, ledger, routes, isWritable }: Store,
  agents: AgentLibrary,
  clock: Clock,
): Fleet {
  const { profile, role, environment, borrowed } = options;
  const local = options.machine ?? new LocalMachine(environment, process.platform, role === "resident");
  const tracking = {
    clock,
    agents: () => agents.all(),
    storedResumptions: () => [
      ...layout.ended.all().map(({ resumption }) => withoutSecrets(resumption)),
      ...layout.nodes().flatMap(resumptionsOf),
    ],
    isInstalled: async (machine: Machine, agent: Agent) =>
      (await agents.installed(machine, true)).some(({ name }) => name === agent.name),
  };
  const loginsOf = ({ id }: Machine): StoredText => ({
    read: () => layout.meta(`logins:${id}`),
    write: (text) => isWritable && layout.setMeta(`logins:${id}`, text),
  });
  const record = async (pid: number) => {
    for (const helper of await local.identify([pid])) ledger.addHelper(local.id, helper);
  };
  return new Machines({
    local,
    borrowed,
    routes,
    environment,
    clock,
    folder: isWritable ? profile.folder : shortFolder(),
    // A master ends with us in any case, and a kill must be able to land on a full disk.
    spawned: (pid) => void record(pid).catch(() => {}),
    handleOf: (machine) => handleOf(machine, ledger, loginsOf(machine), tracking),
  });
}
