import type { LinkState } from "../../protocol/machines.ts";
import { Announcer } from "../support/announcer.ts";
import type { RelayListener, RelayStream } from "./relay-wire.ts";

/** How a machine is reached. */
export interface Link {
  /** What `ssh` is given. Null for the machine that the supervisor runs on. */
  readonly destination: string | null;
  readonly state: LinkState;
  /** Why it is down, as a sentence. */
  readonly reason: string | null;
  readonly changed: Announcer;
  /** A link that is kept comes up unasked, and again after it drops. Any other closes when it is idle. */
  keep(kept: boolean): void;
  connect(): Promise<void>;
  disconnect(): void;
  /** Throws with the remedy if there is no `moorage relay` to run at its other end. */
  openRelay(listener: RelayListener): Promise<RelayStream>;
}

/** The supervisor's own machine is always there. */
export const directLink = (): Link => ({
  destination: null,
  state: "up",
  reason: null,
  changed: new Announcer(),
  keep() {},
  async connect() {},
  disconnect() {
    throw new Error("This machine has no link to disconnect.");
  },
  async openRelay() {
    throw new Error("This machine needs no relay.");
  },
});

export const isReachable = ({ link }: { link: Link }): boolean =>
  link.state === "up" || link.state === "blip";

/** The entries of a setting that name a machine, by its id or by its destination. */
export function entriesNaming(
  { id, link }: { id: string; link: Pick<Link, "destination"> },
  entries: string[],
): string[] {
  const names = [id, link.destination].map((name) => name?.toLowerCase());
  return entries.filter((entry) => names.includes(entry.toLowerCase()));
}
