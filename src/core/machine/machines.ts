import type { Project } from "../../protocol/workspace.ts";
import { Announcer } from "../support/announcer.ts";
import { isReachable, type Link } from "./link.ts";
import type { Machine } from "./machine.ts";
import type { Ask } from "./ssh/askpass.ts";
import { type LinkOptions, SshLink } from "./ssh/link.ts";
import { Questions } from "./ssh/questions.ts";
import { findRoute, type Route } from "./ssh/route.ts";
import { SshMachine } from "./ssh/ssh-machine.ts";

/** An SSH machine that someone else has logged in to, and will close. */
export type Borrowed = Machine & { route: Route };

/** Undefined for a machine that needs no login. */
export function borrow(machine: Machine): Borrowed | undefined {
  const { id, label, link } = machine;
  if (link.destination === null) return undefined;
  return Object.create(machine, { route: { value: { id, label, destination: link.destination } } });
}

type Options<Handle> = Pick<LinkOptions, "environment" | "folder" | "clock" | "spawned"> & {
  local: Machine;
  borrowed: Borrowed | undefined;
  routes: { all(): Route[]; save(route: Route): void };
  /** Adds what the layers above keep for each machine. */
  handleOf(machine: Machine): Handle;
};

/** Every machine that is known, with its link and the questions of its login. */
export class Machines<Handle extends { machine: Machine }> {
  readonly local: Handle;
  readonly questions = new Questions();
  readonly #options: Options<Handle>;
  readonly #handles = new Map<string, Handle>();
  readonly #routes = new Map<string, Route>();
  readonly #giveBack: (() => void) | undefined;
  readonly #added = new Announcer<Handle>();
  #kept: Machine[] = [];

  constructor(options: Options<Handle>) {
    const { local, borrowed, routes } = options;
    this.#options = options;
    this.local = this.#add(local);
    this.#giveBack = borrowed?.link.changed.checkpoint();
    if (borrowed) this.#addRemote(borrowed.route, borrowed);
    this.learn(routes.all());
  }

  get(id: string): Handle {
    const handle = this.#handles.get(id);
    if (!handle) throw new Error(`There is no machine ${id}.`);
    return handle;
  }

  all(): Handle[] {
    return [...this.#handles.values()];
  }

  /** This machine, and then every other that has one of these projects. */
  withProjects(projects: Project[]): Handle[] {
    const used = new Set(projects.map(({ machine }) => machine));
    return this.all().filter((handle) => handle === this.local || used.has(handle.machine.id));
  }

  /** Calls back for every machine, now and later. */
  onEach(listener: (handle: Handle) => void): void {
    for (const handle of this.#handles.values()) listener(handle);
    this.#added.listen(listener);
  }

  /** The machine that a destination leads to, once it is connected. Two names for one machine give the same. */
  async find(destination: string): Promise<Handle> {
    const found = await this.routeTo(destination);
    const handle = this.#handles.get(found.id) ?? this.#addRemote(found);
    const route = this.#routes.get(found.id) ?? found;
    const stored = route.destination;
    // Another name brings other keys and options, so it replaces the stored one only by proving itself.
    if (!isReachable(handle.machine)) route.destination = destination;
    await handle.machine.link.connect().catch((error) => {
      route.destination = stored;
      throw error;
    });
    return handle;
  }

  routeTo(destination: string): Promise<Route> {
    return findRoute(destination, this.#options.environment);
  }

  /** It logs in and asks as a machine's link does, and belongs to the caller. */
  linkForRelay(route: Route): Link {
    return new SshLink({ ...this.#linkOptions(route), isForRelay: true });
  }

  /** Before anything that is stored names the machine. */
  remember(id: string): void {
    const route = this.#routes.get(id);
    if (route) this.#options.routes.save(route);
  }

  learn(routes: Route[]): void {
    for (const route of routes) if (!this.#handles.has(route.id)) this.#addRemote(route);
  }

  /** Keeps the links to these up, and lets the others close when they are idle. */
  keepLinks(isNeeded: (machine: Machine) => boolean): void {
    const machines = this.all().map(({ machine }) => machine);
    this.#kept = machines.filter(isNeeded);
    for (const machine of machines) machine.link.keep(this.#kept.includes(machine));
  }

  /** A supervisor connects as it starts, which is before any window can take ssh's questions. */
  connectUnasked(): void {
    for (const { label, link } of this.#kept)
      if (link.state === "failed" && this.questions.unasked.has(label)) link.connect().catch(() => {});
  }

  dispose(): void {
    this.#giveBack?.();
    for (const { machine } of this.all()) if (machine !== this.#options.borrowed) machine.dispose();
  }

  #linkOptions(route: Route): LinkOptions {
    const { environment, folder, clock, spawned } = this.#options;
    const ask: Ask = (question, signal) => this.questions.ask({ ...question, machine: route.label }, signal);
    const isAttended = () => this.questions.canBeAnswered();
    return { route, environment, folder, clock, spawned, ask, isAttended };
  }

  #addRemote(route: Route, borrowed?: Machine): Handle {
    this.#routes.set(route.id, route);
    return this.#add(borrowed ?? new SshMachine(this.#linkOptions(route)));
  }

  #add(machine: Machine): Handle {
    const handle = this.#options.handleOf(machine);
    this.#handles.set(machine.id, handle);
    this.#added.announce(handle);
    return handle;
  }
}
