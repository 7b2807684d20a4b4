import type { Claimant } from "../policy/owners.ts";
import { isFresh } from "../policy/owners.ts";
import type { Clock } from "../support/clock.ts";

export type Present = Claimant & { focus(nodeId: string): void };

/** The windows and daemons that are connected, and windows that dropped a moment ago. */
export class Claimants {
  readonly #clock: Clock;
  readonly #connected = new Set<() => Present>();
  #dropped: Present[] = [];

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  /** Returns what to call when it goes, which a window that is reloaded does not do on purpose. */
  add(describe: () => Present): (onPurpose: boolean) => void {
    this.#connected.add(describe);
    return (onPurpose) => {
      if (!this.#connected.delete(describe)) return;
      const last = describe();
      if (last.kind === "window" && !onPurpose)
        this.#dropped = [...this.#stillDropped(), { ...last, heardAt: this.#clock.now() }];
    };
  }

  all(): Present[] {
    return [...[...this.#connected].map((describe) => describe()), ...this.#stillDropped()];
  }

  get hasWindow(): boolean {
    return this.all().some(({ kind }) => kind === "window");
  }

  #stillDropped(): Present[] {
    return this.#dropped.filter((claimant) => isFresh(claimant, this.#clock.now()));
  }
}
