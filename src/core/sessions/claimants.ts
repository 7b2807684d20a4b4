import type { RunId } from "../../protocol/names.ts";
import type { Owner } from "../../protocol/status.ts";
import type { Clock } from "../support/clock.ts";

/** A window or a daemon. */
export type Claimant = {
  kind: Owner["kind"];
  pid: number;
  /** The runs of the sessions that it has on screen. */
  holds: ReadonlySet<RunId>;
  visible: boolean;
  activeProjectId: string | null;
  /** A daemon's last heartbeat, or when a window's connection dropped. Null for a window that is connected. */
  heardAt: number | null;
  /** Null for a window on another computer, which lets only its own supervisor move its keyboard. */
  focus: ((nodeId: string, relay?: string) => void) | null;
};

/** For a daemon that is three heartbeats late, and for a window that is being reloaded. */
const FRESH_MS = { daemon: 6000, window: 8000 };

export const HEARTBEAT_MS = 2000;

export const isFresh = ({ kind, heardAt }: Claimant, now: number): boolean =>
  heardAt === null || Math.abs(now - heardAt) < FRESH_MS[kind];

/** The windows and daemons that are connected, and windows that dropped a moment ago. */
export class Claimants {
  readonly #clock: Clock;
  readonly #connected = new Set<() => Claimant>();
  #dropped: Claimant[] = [];

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  /** Returns what to call when it goes, which a window that is reloaded does not do on purpose. */
  add(describe: () => Claimant): (onPurpose: boolean) => void {
    this.#connected.add(describe);
    return (onPurpose) => {
      if (!this.#connected.delete(describe)) return;
      const last = describe();
      if (last.kind === "window" && !onPurpose)
        this.#dropped = [...this.#stillDropped(), { ...last, heardAt: this.#clock.now() }];
    };
  }

  all(): Claimant[] {
    return [...[...this.#connected].map((describe) => describe()), ...this.#stillDropped()];
  }

  get hasWindow(): boolean {
    return this.all().some(({ kind }) => kind === "window");
  }

  #stillDropped(): Claimant[] {
    return this.#dropped.filter((claimant) => isFresh(claimant, this.#clock.now()));
  }
}
