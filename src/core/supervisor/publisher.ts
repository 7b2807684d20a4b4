import type { StateOf, Topic } from "../../protocol/topics.ts";
import { currentNotices } from "../sessions/notices.ts";
import type { Core } from "./core.ts";

type Subscriber = (text: string) => void;

export const LAST_ACTIVE_PROJECT = "last-active-project";

const STATES: { [Name in Topic]: (core: Core) => StateOf<Name> } = {
  workspace({ layout, states }) {
    const projects = layout.projects();
    const lastActive = layout.meta(LAST_ACTIVE_PROJECT);
    return {
      projects,
      nodes: layout.nodes().map((node) => {
        const { id, projectId, title, frame, session } = node;
        return { id, projectId, title, frame, session, ...states.of(node) };
      }),
      lastActiveProjectId: projects.some(({ id }) => id === lastActive) ? lastActive : null,
    };
  },
  notices: currentNotices,
  memory: ({ machines }) =>
    Object.fromEntries(
      machines
        .all()
        .flatMap(({ machine, observer }) => (observer.reading ? [[machine.id, observer.reading]] : [])),
    ),
};

/** Pushes each topic to its subscribers, once per turn of the event loop and only if it changed. */
export class Publisher {
  readonly #core: Core;
  /** With the text that each was sent last. */
  readonly #subscribers = new Map<Topic, Map<Subscriber, string>>();
  readonly #stale = new Set<Topic>();

  constructor(core: Core) {
    this.#core = core;
    for (const source of [core.layout.changed, core.states.changed, core.machines.listed]) {
      source.listen(() => this.#invalidate("workspace"));
    }
    core.layout.changed.listen(() => this.#invalidate("notices"));
    core.machines.memoryRead.listen(() => this.#invalidate("memory"));
  }

  subscribe(topic: Topic, subscriber: Subscriber): void {
    this.#subscribers.set(topic, (this.#subscribers.get(topic) ?? new Map()).set(subscriber, ""));
    this.#invalidate(topic);
    if (topic === "memory") void this.#core.machines.local.observer.readMemory();
  }

  unsubscribe(subscriber: Subscriber): void {
    for (const subscribers of this.#subscribers.values()) subscribers.delete(subscriber);
  }

  hasSubscribers(topic: Topic): boolean {
    return Boolean(this.#subscribers.get(topic)?.size);
  }

  /** Also called before a reply, so that a client never hears of a node that it has not been shown. */
  flush(): void {
    for (const topic of this.#stale) {
      this.#stale.delete(topic);
      const subscribers = this.#subscribers.get(topic);
      if (!subscribers?.size) continue;
      const text = JSON.stringify({ type: "state", topic, state: STATES[topic](this.#core) });
      for (const [subscriber, last] of subscribers) {
        if (text === last) continue;
        subscribers.set(subscriber, text);
        subscriber(text);
      }
    }
  }

  #invalidate(topic: Topic): void {
    if (this.#stale.size === 0) setImmediate(() => this.flush());
    this.#stale.add(topic);
  }
}
