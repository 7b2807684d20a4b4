import { SOCKETS } from "../../protocol/places.ts";
import type { MachineHandle } from "../sessions/machines.ts";
import type { Core } from "../supervisor/core.ts";
import { HOW_TO_MOVE, offerToMove } from "./move-over.ts";
import type { Trouble } from "./trouble.ts";

/** Servers that have outlived both an upgrade of tmux and their own program. */
export function oldServerTroubles(core: Core, handle: MachineHandle): Trouble[] {
  return SOCKETS.flatMap((socket) => {
    const gap = handle.tmux.gaps.get(socket);
    const listing = handle.observer.listings?.[socket];
    if (!gap || !listing?.ok || listing.serverPid !== gap.serverPid) return [];
    return {
      name: `version of ${socket}`,
      machine: handle.machine.id,
      status: gap.canAttach ? "warning" : "broken",
      title: `tmux was upgraded on ${handle.machine.label}`,
      cause: gap.cause,
      remedy: HOW_TO_MOVE,
      mend: offerToMove(core, handle, socket),
    };
  });
}
