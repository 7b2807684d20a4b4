import { portsOf, type Stat } from "./parse.ts";
import type { ProcFiles } from "./proc-files.ts";

/**
 * Tells which processes listen on which ports. Reading descriptors is the dearest part of a sweep, so a process that
 * had no listener is not looked at again until there is a new one, or one has left its holder and may have been handed on.
 */
export class PortFinder {
  readonly #files: ProcFiles;
  #listeners = new Map<string, number>();
  #held: number[] = [];
  #withNone = new WeakSet<Stat>();

  constructor(files: ProcFiles) {
    this.#files = files;
  }

  /** `listeners` has ports by inode. A process whose descriptors cannot be read gets null. */
  find(processes: Stat[], listeners: Map<string, number>): Map<Stat, number[] | null> {
    if ([...listeners.keys()].some((inode) => !this.#listeners.has(inode))) this.#withNone = new WeakSet();
    this.#listeners = listeners;
    const stillOpen = new Set(listeners.values());
    const heldBefore = this.#held.filter((port) => stillOpen.has(port));
    const found = this.#look(processes);
    if (heldBefore.every((port) => this.#held.includes(port))) return found;
    this.#withNone = new WeakSet();
    return this.#look(processes);
  }

  #look(processes: Stat[]): Map<Stat, number[] | null> {
    const found = new Map<Stat, number[] | null>();
    for (const process of processes) {
      const ports = this.#withNone.has(process)
        ? []
        : portsOf(() => this.#files.openFiles(process.pid), this.#listeners);
      if (ports?.length === 0) this.#withNone.add(process);
      found.set(process, ports);
    }
    this.#held = [...found.values()].flatMap((ports) => ports ?? []);
    return found;
  }
}
