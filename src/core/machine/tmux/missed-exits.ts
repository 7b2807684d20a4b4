import { TMUX_TIMEOUT_MS } from "../../tmux/command.ts";
import { type Listings, listedSessions } from "../../tmux/session.ts";
import type { Machine } from "../machine.ts";

/**
 * A busy tmux can miss the signal that a pane's process has exited. The pane is then dead with no exit
 * status, or from tmux 3.8 on alive with no pid, until any other child of the server exits.
 */
export class MissedExits {
  readonly #machine: Machine;
  /** A pane that was killed by a signal never gets a status, so each is asked about once. */
  #asked = new Set<string>();

  constructor(machine: Machine) {
    this.#machine = machine;
  }

  /** Has tmux collect the statuses that it lacks. Returns whether it is worth listing again. */
  async collect(listings: Listings): Promise<boolean> {
    const lacking = listedSessions(listings).flatMap(({ socket, run, deadPanes, hasUnreadablePane }) => [
      ...deadPanes.flatMap(({ id, exitStatus }) => (exitStatus === null ? { socket, key: run + id } : [])),
      ...(hasUnreadablePane ? [{ socket, key: run }] : []),
    ]);
    const sockets = new Set(lacking.flatMap(({ socket, key }) => (this.#asked.has(key) ? [] : socket)));
    this.#asked = new Set(lacking.map(({ key }) => key));
    await Promise.allSettled(
      [...sockets].map((socket) =>
        this.#machine.run(this.#machine.tmuxClients.argv(socket, [["run-shell", "true"]]), {
          timeoutMs: TMUX_TIMEOUT_MS,
        }),
      ),
    );
    return sockets.size > 0;
  }
}
