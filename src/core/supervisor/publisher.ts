import type { StateOf, Topic } from "../../protocol/topics.ts";
import type { Core } from "./core.ts";
import { STATES, sourcesOf } from "./topics.ts";

type Subscriber = (topic: Topic, state: StateOf<Topic>) => void;

/** A state of thousands of nodes takes longer than this to put together, and then gets a tenth of the time. */
const QUICK_MS = 5;
const REST_PER_WORK = 9;
const LONGEST_REST_MS = 500;

/** Pushes each topic to its subscribers, at most once per turn of the event loop. */
export class Publisher {
  readonly #core: Core;
  readonly #subscribers = new Map<Topic, Set<Subscriber>>();
  readonly #stale = new Set<Topic>();
  #isDue = false;
  #restsUntil = 0;

  constructor(core: Core) {
    this.#core = core;
    core.machines.questions.canBeAnswered = () => this.hasSubscribers("questions");
    sourcesOf(core, (source, ...topics) =>
      source.listen(() => topics.forEach((topic) => void this.#invalidate(topic))),
    );
  }

  subscribe(topic: Topic, subscriber: Subscriber): void {
    this.#subscribers.set(topic, (this.#subscribers.get(topic) ?? new Set()).add(subscriber));
    this.#invalidate(topic);
    if (topic === "memory") void this.#core.machines.local.observer.readMemory();
    if (topic === "relays") this.#core.relays.setShown(true);
  }

  unsubscribe(subscriber: Subscriber): void {
    for (const subscribers of this.#subscribers.values()) subscribers.delete(subscriber);
    this.#core.relays.setShown(this.hasSubscribers("relays"));
  }

  hasSubscribers(topic: Topic): boolean {
    return Boolean(this.#subscribers.get(topic)?.size);
  }

  /** Also called before a reply, so that a client never hears of a node that it has not been shown. */
  flush(): void {
    for (const topic of this.#stale) {
      this.#stale.delete(topic);
      try {
        this.#push(topic);
      } catch (error) {
        // Some are read from the database, which may just have been damaged.
        this.#core.report(`publishing ${topic}`, error);
      }
    }
  }

  #push(topic: Topic): void {
    const subscribers = this.#subscribers.get(topic);
    if (!subscribers?.size) return;
    const state = STATES[topic](this.#core);
    for (const subscriber of subscribers) subscriber(topic, state);
  }

  #invalidate(topic: Topic): void {
    this.#stale.add(topic);
    if (this.#isDue) return;
    this.#isDue = true;
    const publish = () => {
      const began = performance.now();
      this.#isDue = false;
      if (this.#core.isOpen()) this.flush();
      const tookMs = performance.now() - began;
      this.#restsUntil = tookMs < QUICK_MS ? 0 : performance.now() + REST_PER_WORK * tookMs;
    };
    const restMs = this.#restsUntil - performance.now();
    if (restMs > 0) setTimeout(publish, Math.min(restMs, LONGEST_REST_MS)).unref();
    else setImmediate(publish);
  }
}
