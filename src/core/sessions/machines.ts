import { join } from "node:path";
import type { Socket } from "../../protocol/names.ts";
import { LOCAL } from "../../protocol/places.ts";
import { AgentTracker, type TrackerContext } from "../agents/tracker.ts";
import type { Ledger } from "../lifecycle/ledger.ts";
import type { Machine } from "../machine/machine.ts";
import type { Profile } from "../store/profile.ts";
import { Announcer } from "../support/announcer.ts";
import { quote } from "../support/quote.ts";
import { Tmux } from "../tmux/tmux.ts";
import { Observer } from "./observer.ts";

/** A machine with all that we keep for it. */
export type MachineHandle = {
  machine: Machine;
  tmux: Tmux;
  observer: Observer;
  tracker: AgentTracker;
  /** Where our sessions start there. */
  socket: Socket;
  /** Where our hooks are kept there, as a shell word. */
  kitFolder: string;
};

type Context = TrackerContext & { ledger: Ledger; profile: Profile };

export class Machines {
  readonly local: MachineHandle;
  readonly #context: Context;
  readonly #handles = new Map<string, MachineHandle>();
  readonly #added = new Announcer<MachineHandle>();

  constructor(local: Machine, context: Context) {
    this.#context = context;
    this.local = this.#add(local, "node-terminal", quote(join(context.profile.folder, "kit")));
  }

  get(id: string): MachineHandle {
    if (id !== LOCAL) throw new Error(`There is no machine ${id}.`);
    return this.local;
  }

  all(): MachineHandle[] {
    return [...this.#handles.values()];
  }

  /** Calls back for every machine, now and later. */
  onEach(listener: (handle: MachineHandle) => void): void {
    for (const handle of this.#handles.values()) listener(handle);
    this.#added.listen(listener);
  }

  dispose(): void {
    for (const { machine } of this.all()) machine.dispose();
  }

  #add(machine: Machine, socket: Socket, kitFolder: string): MachineHandle {
    const observer = new Observer(machine, this.#context.ledger, this.#context.clock);
    const tracker = new AgentTracker(machine, observer, this.#context);
    const handle = { machine, tmux: new Tmux(machine), observer, tracker, socket, kitFolder };
    this.#handles.set(machine.id, handle);
    this.#added.announce(handle);
    return handle;
  }
}
