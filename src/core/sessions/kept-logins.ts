import { unwrap } from "../../protocol/reply.ts";
import { Logins, readLogins } from "../machine/logins.ts";
import type { Core } from "../supervisor/core.ts";
import type { MachineHandle } from "./machines.ts";

const keyOf = ({ machine }: MachineHandle) => `logins:${machine.id}`;

/** What the machine last said of the server that our sessions start on. */
export const keptLogins = ({ layout }: Core, handle: MachineHandle): Logins | null =>
  Logins.safeParse(JSON.parse(layout.meta(keyOf(handle)) ?? "null")).data ?? null;

/** The pid of that server as last listed. Undefined if that is not known. */
export function listedServer({ observer, socket }: MachineHandle): number | null | undefined {
  const listing = observer.listings?.[socket];
  return listing?.ok ? listing.serverPid : undefined;
}

export async function refreshLogins(core: Core, handle: MachineHandle): Promise<Logins> {
  const { serverPid } = unwrap((handle.observer.listings ?? (await handle.observer.list()))[handle.socket]);
  const logins = await readLogins(handle.machine, serverPid);
  const text = JSON.stringify(logins);
  if (core.role !== "read-only" && text !== core.layout.meta(keyOf(handle)))
    core.layout.setMeta(keyOf(handle), text);
  return logins;
}

/** A resident supervisor asks once about each server that it meets, whoever started it. */
export function followServers(core: Core, handle: MachineHandle): void {
  if (core.role !== "resident") return;
  let asked: number | null = null;
  handle.observer.listed.listen(() => {
    const serverPid = listedServer(handle);
    if (!serverPid || serverPid === asked) return;
    asked = serverPid;
    // A server that has just exited cannot be asked about, and `doctor` names any other cause.
    refreshLogins(core, handle).catch(() => {});
  });
}
