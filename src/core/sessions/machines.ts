import type { Socket } from "../../protocol/names.ts";
import { LOCAL } from "../../protocol/places.ts";
import type { Ledger } from "../lifecycle/ledger.ts";
import type { Machine } from "../machine/machine.ts";
import { Announcer } from "../support/announcer.ts";
import type { Clock } from "../support/clock.ts";
import { Tmux } from "../tmux/tmux.ts";
import { Observer } from "./observer.ts";

/** A machine with its tmux and its reader. `socket` is where our sessions start there. */
export type MachineHandle = { machine: Machine; tmux: Tmux; observer: Observer; socket: Socket };

export class Machines {
  readonly listed = new Announcer<MachineHandle>();
  readonly memoryRead = new Announcer();
  readonly local: MachineHandle;

  constructor(local: Machine, ledger: Ledger, clock: Clock) {
    const observer = new Observer(local, ledger, clock);
    this.local = { machine: local, tmux: new Tmux(local), observer, socket: "node-terminal" };
    observer.listed.listen(() => this.listed.announce(this.local));
    observer.memoryRead.listen(() => this.memoryRead.announce());
  }

  get(id: string): MachineHandle {
    if (id !== LOCAL) throw new Error(`There is no machine ${id}.`);
    return this.local;
  }

  all(): MachineHandle[] {
    return [this.local];
  }

  dispose(): void {
    for (const { machine } of this.all()) machine.dispose();
  }
}
