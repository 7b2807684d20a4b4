import { join } from "node:path";
import type { Socket } from "../../protocol/names.ts";
import { LOCAL } from "../../protocol/places.ts";
import { AgentTracker, type TrackerContext } from "../agents/tracker.ts";
import type { Ledger } from "../lifecycle/ledger.ts";
import type { Link, Machine } from "../machine/machine.ts";
import { isReachable } from "../machine/machine.ts";
import type { Route } from "../machine/ssh/route.ts";
import { findRoute } from "../machine/ssh/route.ts";
import { SshMachine } from "../machine/ssh/ssh-machine.ts";
import type { Profile } from "../store/profile.ts";
import type { Routes } from "../store/routes.ts";
import { Announcer } from "../support/announcer.ts";
import { quote } from "../support/quote.ts";
import { Tmux } from "../tmux/tmux.ts";
import { Observer } from "./observer.ts";
import type { Questions } from "./questions.ts";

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

/** An SSH machine that someone else has logged in to, and will close. */
export type Borrowed = Machine & { route: Route; link: Link };

type Context = TrackerContext & {
  ledger: Ledger;
  profile: Profile;
  routes: Routes;
  questions: Questions;
  environment: NodeJS.ProcessEnv;
  borrowed?: Borrowed;
};

const REMOTE_KIT = '"$HOME"/.moorage/kit';

export class Machines {
  readonly local: MachineHandle;
  readonly #context: Context;
  readonly #handles = new Map<string, MachineHandle>();
  readonly #routes = new Map<string, Route>();
  readonly #giveBack: (() => void) | undefined;
  readonly #added = new Announcer<MachineHandle>();

  constructor(local: Machine, context: Context) {
    this.#context = context;
    this.local = this.#add(local, "node-terminal", quote(join(context.profile.folder, "kit")));
    const { borrowed } = context;
    this.#giveBack = borrowed?.link.changed.checkpoint();
    if (borrowed) this.#addRemote(borrowed.route, borrowed);
    for (const route of context.routes.all()) if (route.id !== borrowed?.id) this.#addRemote(route);
  }

  get(id: string): MachineHandle {
    const handle = this.#handles.get(id);
    if (!handle) throw new Error(`There is no machine ${id}.`);
    return handle;
  }

  /** The machine that a destination leads to, once it is connected. Two names for one machine give the same. */
  async find(destination: string): Promise<MachineHandle> {
    const found = await findRoute(destination, this.#context.environment);
    const handle = this.#handles.get(found.id) ?? this.#addRemote(found);
    const route = this.#routes.get(found.id) ?? found;
    const stored = route.destination;
    // Another name brings other keys and options, so it replaces the stored one only by proving itself.
    if (!isReachable(handle.machine)) route.destination = destination;
    await handle.machine.link?.connect().catch((error) => {
      route.destination = stored;
      throw error;
    });
    return handle;
  }

  /** Before anything that is stored names the machine. */
  remember(id: string): void {
    const route = this.#routes.get(id);
    if (route) this.#context.routes.save(route);
  }

  /** Before nodes that another profile has there are added to this one. */
  learn(routes: Route[]): void {
    for (const route of routes) if (!this.#handles.has(route.id)) this.#addRemote(route);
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
    this.#giveBack?.();
    for (const { machine } of this.all()) if (machine !== this.#context.borrowed) machine.dispose();
  }

  #addRemote(route: Route, machine: Machine = this.#createRemote(route)): MachineHandle {
    this.#routes.set(route.id, route);
    return this.#add(machine, "nodeterm-rmt", REMOTE_KIT);
  }

  #createRemote(route: Route): SshMachine {
    const { environment, profile, clock, questions, ledger } = this.#context;
    const record = async (pid: number) => {
      for (const helper of await this.local.machine.identify([pid])) ledger.addHelper(LOCAL, helper);
    };
    return new SshMachine({
      route,
      environment,
      clock,
      folder: profile.folder,
      ask: (question, signal) => questions.ask({ ...question, machine: route.label }, signal),
      // A master ends with us in any case, and a kill must be able to land on a full disk.
      spawned: (pid) => void record(pid).catch(() => {}),
    });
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
