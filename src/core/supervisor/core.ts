import { Ledger } from "../lifecycle/ledger.ts";
import { LocalMachine } from "../machine/local.ts";
import type { Machine } from "../machine/machine.ts";
import { Machines } from "../sessions/machines.ts";
import { NodeStates } from "../sessions/node-states.ts";
import { Layout } from "../store/layout.ts";
import type { Profile } from "../store/profile.ts";
import { SettingsFile } from "../store/settings-file.ts";
import type { Database } from "../store/sqlite.ts";
import { type Clock, systemClock } from "../support/clock.ts";
import { KeyedQueue } from "../support/keyed-queue.ts";
import { Terminals } from "../terminals/terminals.ts";

/**
 * `resident` serves others and runs the timers. `command` holds the lock for one command's work.
 * `read-only` stands in, without the lock, for a supervisor that does not answer.
 */
export type Role = "resident" | "command" | "read-only";

export type CoreOptions = {
  profile: Profile;
  role: Role;
  environment: NodeJS.ProcessEnv;
  clock?: Clock;
  machine?: Machine;
};

/** Everything that an operation may use. */
export type Core = {
  role: Role;
  profile: Profile;
  environment: NodeJS.ProcessEnv;
  clock: Clock;
  settings: SettingsFile;
  layout: Layout;
  ledger: Ledger;
  machines: Machines;
  states: NodeStates;
  terminals: Terminals;
  sessionQueue: KeyedQueue;
  /** So that `moorage`, typed in one of our terminals, means this profile. */
  paneVariables: Record<string, string>;
  /** Our own pid, if we are about to exit and so no survivor worth naming. */
  transientPid: number | null;
};

export function createCore(database: Database, options: CoreOptions): Core {
  const { profile, role, environment, clock = systemClock } = options;
  const ledger = new Ledger(database);
  const machines = new Machines(options.machine ?? new LocalMachine(environment), ledger, clock);
  return {
    role,
    profile,
    environment,
    clock,
    settings: new SettingsFile(profile.settings, environment),
    layout: new Layout(database),
    ledger,
    machines,
    states: new NodeStates(machines),
    terminals: new Terminals(machines, ledger),
    sessionQueue: new KeyedQueue(),
    paneVariables: environment.MOORAGE_HOME ? { MOORAGE_HOME: profile.folder } : {},
    transientPid: role === "resident" ? null : process.pid,
  };
}
