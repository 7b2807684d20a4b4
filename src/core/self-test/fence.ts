import type { ProcessIdentity } from "../../protocol/names.ts";
import { folderHolds } from "../machine/folders.ts";
import type { Link } from "../machine/link.ts";
import type { Machine, SignalName, SignalOutcome } from "../machine/machine.ts";
import { Announcer } from "../support/announcer.ts";
import { foldersOf } from "./witness.ts";

/**
 * Stands between the readers under test, which may be wrong, and a real machine. It lets a signal through only
 * to a process that works in the private folder, and lets nothing through once it is closed.
 */
export class Fence {
  readonly machine: Machine;
  /** The pids outside the test that Moorage wanted to signal. */
  readonly refused = new Set<number>();
  readonly #inner: Machine;
  readonly #folder: string;
  readonly #inHand = new Set<Promise<unknown>>();
  #isClosed = false;

  constructor(outer: Machine, folder: string) {
    const inner = outer.confinedTo(folder);
    this.#inner = inner;
    this.#folder = folder;
    const own: Partial<Machine> = {
      label: "the machine",
      link: onlooker(inner.link),
      run: (...words) => this.#track(() => inner.run(...words)),
      openPty: (...words) => this.#track(() => inner.openPty(...words)),
      signal: (...words) => this.#track(() => this.#signal(...words)),
      dispose: () => {},
    };
    this.machine = new Proxy(inner, {
      get: (_, name) => {
        const value: unknown = Reflect.get(Object.hasOwn(own, name) ? own : inner, name);
        if (typeof value !== "function" || Object.hasOwn(own, name)) return value;
        return (...words: unknown[]) => this.#unlessClosed(() => value.apply(inner, words));
      },
    });
  }

  /** Settles when nothing can start a program any more. Only then may the folder go, or tmux would use the user's sockets. */
  async close(): Promise<void> {
    this.#isClosed = true;
    await Promise.allSettled(this.#inHand);
    this.#inner.dispose();
  }

  #unlessClosed<Result>(work: () => Promise<Result>): Promise<Result> {
    return this.#isClosed ? Promise.reject(new Error("The self-test is over.")) : work();
  }

  #track<Result>(work: () => Promise<Result>): Promise<Result> {
    const done = this.#unlessClosed(work).finally(() => this.#inHand.delete(done));
    this.#inHand.add(done);
    return done;
  }

  async #signal(targets: ProcessIdentity[], signals: SignalName[]): Promise<SignalOutcome[]> {
    if (targets.length === 0) return [];
    const folders = await foldersOf(
      this.#inner,
      targets.map(({ pid }) => pid),
    );
    const ours = targets.filter(({ pid }) => folderHolds(this.#folder, folders.get(pid) ?? ""));
    const outcomes = await this.#inner.signal(ours, signals);
    return targets.map((target) => {
      const outcome = outcomes[ours.indexOf(target)];
      if (outcome || !folders.has(target.pid)) return outcome ?? "gone";
      this.refused.add(target.pid);
      return "denied";
    });
  }
}

/** The link is someone else's, who alone listens to it, keeps it and closes it. */
const onlooker = (link: Link): Link => ({
  destination: link.destination,
  get state() {
    return link.state;
  },
  get reason() {
    return link.reason;
  },
  changed: new Announcer(),
  keep: () => {},
  connect: () => link.connect(),
  openRelay: (listener) => link.openRelay(listener),
  disconnect: () => {},
});
