import { join } from "node:path";
import type { Machine, Pulse } from "../machine/machine.ts";
import { QUIET_MS } from "../machine/terminal-device.ts";
import type { Followed } from "./followed-panes.ts";

/** Long enough for a screen to settle, and for the listing that tells of a title. */
const AFTER_STIR_MS = 4000;

/** What a pane was like when it came to rest. */
type Rest = { usedAt: number; pids: number[]; files: string[] };

/**
 * Tells which panes are worth a look. Whatever changes in one uses its terminal, changes its agent's status file, ends a
 * process in front, or shows in a listing. After some seconds of none of that it rests. What cannot be told is a stir.
 */
export class Stirring {
  readonly #machine: Machine;
  readonly #stirredAt = new WeakMap<Followed, number>();
  readonly #resting = new Map<Followed, Rest>();
  #watched = { files: "", stop: () => {} };

  constructor(machine: Machine) {
    this.#machine = machine;
  }

  /** Also for a pane that has gone. */
  stir(followed: Followed): void {
    this.#resting.delete(followed);
    this.#stirredAt.delete(followed);
  }

  /** One that has just come to rest is still among them, so that a look follows the start of the watch on its files. */
  among(panes: Followed[], now: number): { stirring: Followed[]; hasTmuxRested: boolean } {
    const { pulse } = this.#machine;
    if (!pulse) return { stirring: panes, hasTmuxRested: false };
    const hasTmuxRested = pulse.hasTmuxRested();
    const stirring = panes.filter((followed) => {
      const rest = this.#resting.get(followed);
      if (!rest) return true;
      const isUnused = hasTmuxRested || pulse.usedAt(followed.pane.tty) === rest.usedAt;
      if (isUnused && !followed.evidence.isRaised && rest.pids.every(pulse.exists)) return false;
      this.stir(followed);
      return true;
    });
    for (const followed of stirring) this.#restIfQuiet(followed, pulse, now);
    if (stirring.length > 0) this.#watchFiles();
    return { stirring, hasTmuxRested };
  }

  #restIfQuiet(followed: Followed, pulse: Pulse, now: number): void {
    const { pane, evidence, running } = followed;
    const [usedAt, stirredAt] = [pulse.usedAt(pane.tty), this.#stirredAt.get(followed)];
    const isInUse = usedAt === null || Math.abs(Date.now() - usedAt) < QUIET_MS;
    if (isInUse || stirredAt === undefined || evidence.isRaised) this.#stirredAt.set(followed, now);
    else if (Math.abs(now - stirredAt) >= AFTER_STIR_MS)
      this.#resting.set(followed, {
        usedAt,
        // The leader of a pipeline may have gone long ago.
        pids: [evidence.frontPid, running?.found.row.pid].flatMap((pid) =>
          pid && pulse.exists(pid) ? pid : [],
        ),
        files: running?.statusPaths ?? [],
      });
  }

  #watchFiles(): void {
    const owners = new Map(
      [...this.#resting].flatMap(([followed, { files }]) =>
        files.map((file) => [join(file), followed] as const),
      ),
    );
    const [before, files] = [this.#watched, JSON.stringify([...owners.keys()])];
    if (files === before.files) return;
    const hear = (file: string) => {
      const owner = owners.get(file);
      if (owner) this.stir(owner);
    };
    this.#watched = {
      files,
      stop: owners.size > 0 ? this.#machine.watch([...owners.keys()], hear) : () => {},
    };
    before.stop();
  }
}
