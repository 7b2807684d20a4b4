import { unwrap } from "../../protocol/reply.ts";
import { type Machine, stillRunning } from "../machine/machine.ts";
import type { ProcessRow } from "../machine/snapshot.ts";
import type { Profile } from "../store/profile.ts";
import { pollUntil } from "../support/clock.ts";

const PATIENCE_MS = 15_000;

/**
 * The process that holds a profile's lock, with some of its variables. The pid is only its own word, which
 * from within a sandbox may name a stranger, so it must be seen to have the lock's file open.
 */
export async function findSupervisor(machine: Machine, { lock }: Profile, pid: number, variables: string[]) {
  const { table } = await machine.snapshot({ memory: "cheap", ports: true, knownPids: [pid] });
  const row = unwrap(table).rows.find((each) => each.pid === pid);
  const [details] = await machine.inspect([pid], variables);
  if (!row || !details?.openFiles.includes(lock))
    throw new Error(
      `Process ${pid} does not hold ${lock}, so it was left alone. Quit the other Moorage yourself.`,
    );
  return { ...details, row };
}

/** Asks it to quit, which only detaches. One that does not is left alone. */
export async function endSupervisor(machine: Machine, row: ProcessRow): Promise<void> {
  await machine.signal([row], ["SIGTERM"]);
  if (!(await pollUntil(async () => (await stillRunning(machine, [row])).length === 0, PATIENCE_MS)))
    throw new Error(`The supervisor (pid ${row.pid}) was asked to quit, and still runs.`);
}
