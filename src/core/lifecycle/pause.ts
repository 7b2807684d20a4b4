import { identityKey } from "../../protocol/identity.ts";
import type { ProcessIdentity } from "../../protocol/names.ts";
import { unwrap } from "../../protocol/reply.ts";
import { programOf } from "../accounting/programs.ts";
import { isShown } from "../accounting/totals.ts";
import type { MachineHandle } from "../sessions/handle.ts";
import { CHEAP } from "../sessions/observer.ts";
import type { EventLog } from "../store/event-log.ts";
import type { Cause } from "../store/ledger.ts";
import type { Guard } from "./guard.ts";

/** Stops or continues one member or stray. */
export async function pauseProcess(
  { guard, log }: { guard: Guard; log: EventLog },
  { machine, observer, tmux }: MachineHandle,
  process: ProcessIdentity,
  paused: boolean,
  cause: Cause,
) {
  const key = identityKey(process);
  const { groups } = unwrap((await observer.observe(CHEAP)).account);
  const [found] = [...groups.values()]
    .filter(isShown)
    .flatMap(({ origin, members }) =>
      members.flatMap(({ row }) => (identityKey(row) === key ? { origin, row } : [])),
    );
  if (!found) throw new Error(`Process ${process.pid} has ended, or belongs to no session.`);

  const { origin, row } = found;
  // Our launcher would otherwise bring a stopped command straight back to the front.
  if (origin.live?.stamp) await tmux.holdLauncher(origin.live, paused);
  const [outcome] = await machine.signal([row], [paused ? "SIGSTOP" : "SIGCONT"]);
  if (outcome !== "sent")
    throw new Error(`Process ${row.pid} ${outcome === "gone" ? "has ended" : "runs as another user"}.`);
  guard.update(key, paused ? "paused" : "running");
  const title = `${programOf(row)} (pid ${row.pid})`;
  log.add({
    ...cause,
    action: paused ? "pause" : "continue",
    machine: machine.id,
    name: origin.name,
    title,
    bytes: null,
  });
}
