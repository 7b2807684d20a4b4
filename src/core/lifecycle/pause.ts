import { identityKey } from "../../protocol/identity.ts";
import type { ProcessIdentity } from "../../protocol/names.ts";
import { unwrap } from "../../protocol/reply.ts";
import { type Group, isShown } from "../accounting/membership.ts";
import { programOf } from "../accounting/programs.ts";
import type { ProcessRow } from "../machine/snapshot.ts";
import type { MachineHandle } from "../sessions/handle.ts";
import type { Reader } from "../sessions/reader.ts";
import type { View } from "../sessions/view.ts";
import type { EventLog } from "../store/event-log.ts";
import type { Cause } from "../store/ledger.ts";
import type { Guard } from "./guard.ts";

export function findMember({ account }: View, pid: number): { group: Group; row: ProcessRow } {
  for (const group of unwrap(account).groups.values()) {
    const member = isShown(group) && group.members.find(({ row }) => row.pid === pid);
    if (member) return { group, row: member.row };
  }
  throw new Error(`Process ${pid} has ended, or belongs to no session.`);
}

/** Stops or continues one member or stray. */
export async function pauseProcess(
  { guard, log, reader }: { guard: Guard; log: EventLog; reader: Reader },
  handle: MachineHandle,
  process: ProcessIdentity,
  paused: boolean,
  cause: Cause,
) {
  const { machine, tmux } = handle;
  const view = await reader.read(handle, "quick");
  const { group, row } = findMember(view, process.pid);
  if (identityKey(row) !== identityKey(process)) throw new Error(`Process ${process.pid} has ended.`);
  const { origin } = group;
  if (paused && origin.live?.panes.some(({ pid }) => pid === row.pid))
    throw new Error(`Process ${row.pid} is a pane's own, which tmux would continue at once.`);

  // Our launcher would otherwise bring a stopped command straight back to the front.
  if (origin.live?.stamp) await tmux.holdLauncher(origin.live, paused);
  const [outcome] = await machine.signal([row], [paused ? "SIGSTOP" : "SIGCONT"]);
  if (outcome !== "sent")
    throw new Error(`Process ${row.pid} ${outcome === "gone" ? "has ended" : "runs as another user"}.`);
  guard.notePause(view, group, row, paused);
  log.add({
    ...cause,
    action: paused ? "pause" : "continue",
    machine: machine.id,
    socket: origin.socket,
    name: origin.name,
    title: log.titleOf(machine.id, origin),
    reason: `Only ${programOf(row)} (pid ${row.pid}). ${cause.reason}`,
    bytes: null,
  });
}
