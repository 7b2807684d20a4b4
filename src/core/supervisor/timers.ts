import { audit } from "../lifecycle/audit.ts";
import { settleEndings } from "../lifecycle/recovery.ts";
import { listedSessions, livePanes } from "../machine/snapshot.ts";
import { CHEAP } from "../sessions/observer.ts";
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
  void observer.list();
  // Members are recorded while they can still be found by their parents.
  scheduler.every(
    "watch",
    15_000,
    () => (core.settings.values.watch ? observer.observe(CHEAP) : observer.list()),
    1000,
  );
  scheduler.every("audit", 60_000, () =>
    Promise.all([settleEndings(core), audit(core, core.machines.local)]),
  );
  scheduler.every("panes", 900, () => {
    const panes = observer.listings ? listedSessions(observer.listings).flatMap(livePanes) : [];
    return panes.every(({ pid }) => exists(pid)) || observer.list();
  });
}
