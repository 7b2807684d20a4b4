import type { Topic } from "../../protocol/topics.ts";
import type { Core } from "./core.ts";
import { STATES, sourcesOf } from "./topics.ts";

type Subscriber = (text: string, topic: Topic) => void;

/** A state of thousands of nodes takes longer than this to put together, and then gets a tenth of the time. */
const QUICK_MS = 5;
const REST_PER_WORK = 9;
const LONGEST_REST_MS = 500;

/** Pushes each topic to its subscribers, at most once per turn of the event loop and only if it changed. */
export class Publisher {
  readonly #core: Core;
  /** With the text that each was sent last. */
  readonly #subscribers = new Map<Topic, Map<Subscriber, string>>();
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
    const text = JSON.stringify({ type: "state", topic, state: STATES[topic](this.#core) });
    for (const [subscriber, last] of subscribers) {
      if (text === last) continue;
      subscribers.set(subscriber, text);
      subscriber(text, topic);
    }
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
