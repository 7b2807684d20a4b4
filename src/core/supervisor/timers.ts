import { listedSessions, livePanes } from "../machine/snapshot.ts";
import type { Core } from "./core.ts";
import type { Publisher } from "./publisher.ts";
import type { Scheduler } from "./scheduler.ts";

function exists(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** Everything that a resident supervisor does unasked. */
export function startTimers(core: Core, scheduler: Scheduler, publisher: Publisher): void {
  const { observer } = core.machines.local;

  scheduler.every("memory", 30_000, () => publisher.hasSubscribers("memory") && observer.readMemory());
  scheduler.every("sessions", 15_000, () => observer.list(), 0);
  scheduler.every("panes", 900, () => {
    const panes = observer.listings ? listedSessions(observer.listings).flatMap(livePanes) : [];
    return panes.every(({ pid }) => exists(pid)) || observer.list();
  });
}
