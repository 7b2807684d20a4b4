import { setTimeout as delay } from "node:timers/promises";
import { z } from "zod";
import type { Channel } from "../../../protocol/channel.ts";
import { Client } from "../../../protocol/client.ts";
import { LIMITS } from "../../../protocol/limits.ts";
import { type Access, KnownRelay, type Relay } from "../../../protocol/relays.ts";
import { failure, type Reply, reasonOf, unwrap } from "../../../protocol/reply.ts";
import { isReachable, type Link } from "../../machine/link.ts";
import type { Route } from "../../machine/ssh/route.ts";
import type { Fleet } from "../../sessions/handle.ts";
import type { Kept } from "../../store/layout.ts";
import type { Store } from "../../store/store.ts";
import { Announcer } from "../../support/announcer.ts";
import type { Clock } from "../../support/clock.ts";
import { refuse, relay } from "../transports/channels.ts";
import { dialRelay } from "./dial.ts";

type Parts = Pick<Store, "layout" | "isOpen"> & {
  machines: Fleet;
  clock: Clock;
  report(task: string, error: unknown): void;
};

/** The link of one destination, with the number of clients that it carries. */
type Line = { route: Route; link: Link; carried: number; heardAt: number | null };

const WELCOME_MS = 20_000;

/** Says hello to the Moorage at the other end of a link, and leaves. It throws if there is none to say it to. */
export async function greetRelay(link: Link): Promise<Reply<{ access: Access }>> {
  const client = new Client(await dialRelay(link), "command");
  const silent = failure(`Moorage on ${link.destination} does not answer.`);
  return Promise.race([client.ready, delay(WELCOME_MS, silent, { ref: false })]).finally(() =>
    client.close(),
  );
}

/**
 * The other Moorages that this one reaches for its clients. Each has a link of its own, and never an SSH project's:
 * two destinations of one account may have keys that see different things.
 */
export class Relays {
  readonly changed = new Announcer();
  readonly #parts: Parts;
  readonly #known: Kept<KnownRelay[]>;
  readonly #lines = new Map<string, Line>();
  #isShown = false;

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#known = parts.layout.kept("relays", z.array(KnownRelay), []);
    for (const { machine: id, label, destination } of this.#known.get())
      this.#addLine({ id, label, destination });
  }

  all(): Relay[] {
    return this.#known.get().map((known) => {
      const { state, reason } = this.#lineOf(known.destination).link;
      return { ...known, link: state, reason };
    });
  }

  /** Links are kept up for as long as there is a window to show them in. */
  setShown(isShown: boolean): void {
    const isNew = isShown && !this.#isShown;
    this.#isShown = isShown;
    this.#keepLinks();
    // A command's login may have failed while nothing kept the link, or nobody could be asked.
    for (const { destination, link } of isNew ? this.all() : [])
      if (link === "failed")
        this.#lineOf(destination)
          .link.connect()
          .catch(() => {});
  }

  async connect(destination: string): Promise<Line> {
    if (!this.#find(destination)) {
      const route = await this.#parts.machines.routeTo(destination);
      const line = this.#lines.get(destination);
      if (line?.route.id !== route.id) {
        line?.link.disconnect();
        this.#addLine(route);
      }
    }
    const line = this.#lineOf(destination);
    await line.link.connect();
    return line;
  }

  async add(destination: string): Promise<Access> {
    if (!this.#find(destination) && this.#known.get().length >= LIMITS.relays)
      throw new Error(`There are ${LIMITS.relays} relays already, which is the limit. Forget one first.`);
    const { route, link } = await this.connect(destination);
    const { access } = unwrap(await greetRelay(link));
    const seenAt = this.#parts.clock.now();
    const added = { destination, machine: route.id, label: route.label, seenAt, projects: [], shown: {} };
    if (!this.#find(destination)) this.#store([...this.#known.get(), added]);
    return access;
  }

  disconnect(destination: string): void {
    this.#lineOf(this.require(destination).destination).link.disconnect();
  }

  /** Commands that it carries go on, and its link closes when they are done. */
  forget(destination: string): void {
    const forgotten = this.require(destination);
    this.#store(this.#known.get().filter((known) => known !== forgotten));
  }

  require(destination: string): KnownRelay {
    const known = this.#find(destination);
    if (!known) throw new Error(`${destination} has not been added as a relay.`);
    return known;
  }

  update(destination: string, changes: Partial<KnownRelay>): void {
    const before = this.require(destination);
    this.#store(this.#known.get().map((known) => (known === before ? { ...known, ...changes } : known)));
  }

  /** It never logs in: a client that tries again and again must not raise a question each time. */
  async carry(destination: string, client: Channel): Promise<void> {
    const line = this.#lines.get(destination);
    if (!line || !isReachable(line)) return client.close();
    line.carried++;
    this.#keepLinks();
    const onHeard = () => {
      const isNews = line.heardAt === null;
      line.heardAt = this.#parts.clock.now();
      if (isNews) this.#storeSeen(line);
    };
    try {
      await relay(client, await dialRelay(line.link, onHeard));
    } catch (error) {
      if (isReachable(line)) refuse(client, reasonOf(error));
      else client.close();
    }
    line.carried--;
    this.#storeSeen(line);
    line.heardAt = null;
    this.#keepLinks();
  }

  dispose(): void {
    for (const line of this.#lines.values()) {
      this.#storeSeen(line);
      line.link.disconnect();
    }
  }

  #find(destination: string): KnownRelay | undefined {
    return this.#known.get().find((known) => known.destination === destination);
  }

  #lineOf(destination: string): Line {
    const line = this.#lines.get(destination);
    if (!line) throw new Error(`${destination} is not connected.`);
    return line;
  }

  #addLine(route: Route): void {
    const link = this.#parts.machines.linkForRelay(route);
    link.changed.listen(() => this.changed.announce());
    this.#lines.set(route.destination, { route, link, carried: 0, heardAt: null });
  }

  #keepLinks(): void {
    if (!this.#parts.isOpen()) return;
    for (const [destination, { link, carried }] of this.#lines)
      link.keep(carried > 0 || (this.#isShown && this.#find(destination) !== undefined));
  }

  #storeSeen({ route: { destination }, heardAt }: Line): void {
    try {
      if (heardAt !== null && this.#parts.isOpen() && this.#find(destination))
        this.update(destination, { seenAt: heardAt });
    } catch (error) {
      this.#parts.report(`storing when ${destination} was last heard`, error);
    }
  }

  #store(known: KnownRelay[]): void {
    this.#known.set(known);
    this.#keepLinks();
    this.changed.announce();
  }
}
