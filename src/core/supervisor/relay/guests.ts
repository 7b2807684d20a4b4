import { groupBy } from "../../../protocol/collections.ts";
import { LIMITS } from "../../../protocol/limits.ts";
import { type Access, Guests as GuestList, type Pass } from "../../../protocol/relays.ts";
import type { Kept, Layout } from "../../store/layout.ts";
import { Announcer } from "../../support/announcer.ts";
import type { Clock } from "../../support/clock.ts";

/** One connection that came through `moorage relay`. */
export type Guest = {
  key: string | null;
  name: string;
  from: string | null;
  access: Access;
  projectId: string | null;
  since: number;
  refuse(reason: string): void;
};

/** For every line that was written by hand, and names no key. */
const NO_KEY = "unnamed";

const CUT_OFF = "Its owner has cut this key off.";

/** A shared key could not tell which of them it is. */
export const othersThan = (guest: Guest | null, list: GuestList): GuestList =>
  guest?.key ? { ...list, connected: list.connected.filter(({ key }) => key !== guest.key) } : list;

/** Who is connected from elsewhere, and who may not be. */
export class Guests {
  readonly changed = new Announcer();
  readonly #layout: Layout;
  readonly #clock: Clock;
  readonly #connected = new Set<Guest>();
  readonly #cutOff: Kept<GuestList["cutOff"]>;

  constructor(layout: Layout, clock: Clock) {
    this.#layout = layout;
    this.#clock = clock;
    this.#cutOff = layout.kept("cut-off", GuestList.shape.cutOff, []);
  }

  /** Throws the reason if it may not come in. */
  enter({ view, project, name, key: given, from }: Pass, refuse: Guest["refuse"]): Guest {
    if (project !== undefined && !view) throw new Error("Only a viewer can be held to one project.");
    const key = given ?? (view ? NO_KEY : null);
    if (this.#cutOff.get().some((each) => each.key === key)) throw new Error(CUT_OFF);
    if (view && [...this.#connected].filter((guest) => guest.key === key).length >= LIMITS.viewerConnections)
      throw new Error(`This key has ${LIMITS.viewerConnections} connections already, which is the limit.`);
    const projectId = project === undefined ? null : this.#projectIdOf(project);
    const guest: Guest = {
      ...{ key, projectId, refuse },
      name: name ?? (key ? "unnamed" : "this account"),
      from: from ?? null,
      access: projectId ? "project" : view ? "view" : "full",
      since: this.#clock.now(),
    };
    this.#connected.add(guest);
    this.changed.announce();
    return guest;
  }

  leave(guest: Guest): void {
    if (this.#connected.delete(guest)) this.changed.announce();
  }

  list(): GuestList {
    const alike = groupBy([...this.#connected], ({ key, from, access, projectId }) =>
      JSON.stringify([key, from, access, projectId]),
    );
    const projects = this.#layout.projects();
    const connected = [...alike.values()].flatMap((guests) =>
      guests.slice(0, 1).map(({ key, name, from, access, projectId, since }) => {
        const project = projects.find(({ id }) => id === projectId)?.name ?? null;
        return { key, name, from, access, project, since };
      }),
    );
    return { connected, cutOff: this.#cutOff.get() };
  }

  /** It need not be connected just now. Its connections close even if this cannot be stored. */
  cutOff(key: string): void {
    const guests = [...this.#connected].filter((guest) => guest.key === key);
    const before = this.#cutOff.get();
    try {
      if (!before.some((each) => each.key === key))
        this.#cutOff.set([...before, { key, name: guests[0]?.name ?? key, at: this.#clock.now() }]);
    } finally {
      for (const guest of guests) guest.refuse(CUT_OFF);
      this.changed.announce();
    }
  }

  admit(key: string): void {
    this.#cutOff.set(this.#cutOff.get().filter((each) => each.key !== key));
    this.changed.announce();
  }

  #projectIdOf(idOrName: string): string {
    const projects = this.#layout.projects();
    const byId = projects.filter(({ id }) => id === idOrName);
    const [only, another] = byId.length > 0 ? byId : projects.filter(({ name }) => name === idOrName);
    if (!only || another)
      throw new Error("The project that was shared is no longer there. Ask for it to be shared again.");
    return only.id;
  }
}
