import type { SessionRef } from "../../protocol/names.ts";
import { unwrap } from "../../protocol/reply.ts";
import { KeptLogins, type Logins } from "../machine/logins.ts";
import type { Machine } from "../machine/machine.ts";
import type { Machines } from "../machine/machines.ts";
import { Tmux } from "../machine/tmux/tmux.ts";
import type { Ledger } from "../store/ledger.ts";
import type { StoredText } from "../support/caches.ts";
import { KeyedQueue } from "../support/queues.ts";
import { Jobs } from "./jobs.ts";
import { Observer } from "./observer.ts";
import { OutsideSurvey } from "./outside/survey.ts";
import { AgentTracker, type TrackerContext } from "./tracker.ts";
import { Transcripts } from "./transcripts.ts";
import { Vigil } from "./vigil.ts";
import { Work } from "./work.ts";

/** A machine with all that is kept for it. */
export type MachineHandle = {
  machine: Machine;
  tmux: Tmux;
  observer: Observer;
  tracker: AgentTracker;
  transcripts: Transcripts;
  vigil: Vigil;
  jobs: Jobs;
  outside: OutsideSurvey;
  work: Work;
  logins: KeptLogins;
  /** For the work there that must not overlap. */
  queue: KeyedQueue;
};

export type Fleet = Machines<MachineHandle>;

export function handleOf(
  machine: Machine,
  ledger: Ledger,
  logins: StoredText,
  context: TrackerContext,
): MachineHandle {
  const observer = new Observer(machine, ledger, context.clock, context.agents);
  const tmux = new Tmux(machine);
  const tracker = new AgentTracker(machine, tmux, observer, context);
  const transcripts = new Transcripts(machine, context.agents);
  return {
    machine,
    tmux,
    observer,
    tracker,
    transcripts,
    vigil: new Vigil(machine, observer, tracker, transcripts),
    jobs: new Jobs(machine, tracker),
    outside: new OutsideSurvey(machine, observer, transcripts, context),
    work: new Work(machine),
    logins: new KeptLogins(machine, logins),
    queue: new KeyedQueue(),
  };
}

/** Starts, prompts and endings of one name happen one after another. */
export const inSessionQueue = <Result>(
  { queue }: MachineHandle,
  { socket, name }: SessionRef,
  work: () => Promise<Result>,
) => queue.run(`${socket} ${name}`, work);

/** The pid of the server that our sessions start on, as last listed. Undefined if that is not known. */
export function listedServer({ machine, observer }: MachineHandle): number | null | undefined {
  const listing = observer.listings?.[machine.socket];
  return listing?.ok ? listing.serverPid : undefined;
}

export async function refreshLogins({ machine, observer, logins }: MachineHandle): Promise<Logins> {
  return logins.refresh(unwrap((observer.listings ?? (await observer.list()))[machine.socket]).serverPid);
}
