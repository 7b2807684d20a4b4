import type { Channel } from "../../protocol/channel.ts";
import { reasonOf } from "../../protocol/reply.ts";
import { AgentLibrary } from "../agents/library.ts";
import { Ledger } from "../lifecycle/ledger.ts";
import { LocalMachine } from "../machine/local.ts";
import type { Machine } from "../machine/machine.ts";
import { Finishing } from "../reclaiming/finishing.ts";
import { Guard } from "../reclaiming/guard.ts";
import { Activity } from "../sessions/activity.ts";
import { Attention } from "../sessions/attention.ts";
import { Claimants } from "../sessions/claimants.ts";
import { Claims } from "../sessions/claims.ts";
import { type Borrowed, Machines } from "../sessions/machines.ts";
import { NodeStates } from "../sessions/node-states.ts";
import { OutOfMemory } from "../sessions/out-of-memory.ts";
import { Questions } from "../sessions/questions.ts";
import { EndedStore } from "../store/ended.ts";
import { EventLog } from "../store/event-log.ts";
import { History } from "../store/history.ts";
import { Layout } from "../store/layout.ts";
import { OtherProfiles } from "../store/other-profiles.ts";
import type { Profile } from "../store/profile.ts";
import { Routes } from "../store/routes.ts";
import { Screens } from "../store/screens.ts";
import { SettingsFile } from "../store/settings-file.ts";
import type { Database } from "../store/sqlite.ts";
import { Announcer } from "../support/announcer.ts";
import { type Clock, systemClock } from "../support/clock.ts";
import { KeyedQueue } from "../support/keyed-queue.ts";
import { Terminals } from "../terminals/terminals.ts";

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

export function createCore(database: Database, options: CoreOptions, startAnother: StartSupervisor) {
  const { profile, role, environment, clock = systemClock } = options;
  const settings = new SettingsFile(profile.settings, environment);
  const layout = new Layout(database);
  const ledger = new Ledger(database);
  const ended = new EndedStore(database);
  const activity = new Activity(database, clock);
  const agents = new AgentLibrary(settings, clock);
  const questions = new Questions();
  const failed = new Announcer<{ task: string; reason: string }>();
  const machines = new Machines(options.machine ?? new LocalMachine(environment), {
    ledger,
    profile,
    clock,
    environment,
    questions,
    routes: new Routes(database),
    borrowed: options.borrowed,
    agents: () => agents.all(),
    storedConversations: () =>
      [...layout.nodes(), ...ended.all()].flatMap(({ resumption }) => resumption?.conversation ?? []),
  });
  const terminals = new Terminals(machines, ledger);
  const outOfMemory = new OutOfMemory(layout);
  const paneVariables: Record<string, string> = environment.MOORAGE_HOME
    ? { MOORAGE_HOME: profile.home }
    : {};
  return {
    ...{
      role,
      profile,
      environment,
      clock,
      settings,
      layout,
      ledger,
      ended,
      activity,
      agents,
      machines,
      terminals,
    },
    questions,
    screens: new Screens(database),
    log: new EventLog(database, clock),
    otherProfiles: new OtherProfiles(profile, clock),
    history: new History(database),
    claims: new Claims(layout, environment),
    outOfMemory,
    states: new NodeStates(machines, outOfMemory),
    attention: new Attention(terminals, activity, clock),
    finishing: new Finishing(),
    guard: new Guard(),
    claimants: new Claimants(clock),
    sessionQueue: new KeyedQueue(),
    /** So that `moorage`, typed in one of our terminals, means this profile. */
    paneVariables,
    /** Our own pid, if we are about to exit and so no survivor worth naming. */
    transientPid: role === "resident" ? null : process.pid,
    /** For a profile other than this one. */
    startAnother,
    failed,
    /** For a failure that nobody is waiting to hear of. */
    report(task: string, error: unknown) {
      if (!database.open) return;
      console.error(`moorage: ${task}: ${reasonOf(error)}`);
      failed.announce({ task, reason: reasonOf(error) });
    },
  };
}

/** Everything that an operation may use. */
export type Core = ReturnType<typeof createCore>;
