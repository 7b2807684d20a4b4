import { SOCKETS } from "../../protocol/places.ts";
import { unwrap } from "../../protocol/reply.ts";
import type { Fleet, MachineHandle } from "../sessions/handle.ts";
import type { Store } from "../store/store.ts";
import { draftNode, projectFor, siteOf } from "./placement.ts";

type Parts = Pick<Store, "layout" | "ledger" | "restoration"> & { machines: Fleet };

/** After a restore, gives a node to every session on a machine that has this profile's stamp and is newer than the backup. */
export async function reclaimSessions(
  parts: Parts,
  { machine, observer, tmux }: MachineHandle,
): Promise<void> {
  const { layout, ledger, restoration } = parts;
  if (restoration.get()?.reclaimed.includes(machine.id) ?? true) return;
  const listings = await observer.list();
  for (const session of SOCKETS.flatMap((socket) => unwrap(listings[socket]).sessions)) {
    const { socket, name, run, stamp } = session;
    const ref = { machine: machine.id, socket, name, run };
    if (stamp?.profile !== layout.profileId || layout.nodeOf(ref)) continue;
    const folder = (await tmux.currentFolder(session)) || "/";
    const site = await siteOf(machine, folder);
    const woken = layout
      .nodesOn(machine.id)
      .find((node) => node.session.socket === socket && node.session.name === name);
    const node = woken ?? draftNode(parts, projectFor(parts, site), { folder, title: stamp.title || name });
    ledger.openRun(machine.id, session);
    layout.saveNodes({ ...node, session: ref, sleep: null });
  }
  const latest = restoration.get();
  if (latest) restoration.set({ ...latest, reclaimed: [...latest.reclaimed, machine.id] });
}
