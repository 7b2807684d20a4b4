import { withDescendants } from "../../../protocol/family.ts";
import { identityKey } from "../../../protocol/identity.ts";
import { unwrap } from "../../../protocol/reply.ts";
import type { Settings } from "../../../protocol/settings.ts";
import { withAncestors } from "../../accounting/helpers.ts";
import { sharedServiceKind } from "../../accounting/shared-services.ts";
import { stillRunning } from "../../machine/machine.ts";
import type { ProcessRow } from "../../machine/snapshot.ts";
import type { MachineHandle } from "../../sessions/handle.ts";
import { CHEAP } from "../../sessions/observer.ts";
import type { ImportIntent } from "../../store/ledger.ts";
import type { Store } from "../../store/store.ts";
import { endProcesses, following, type Unsettled } from "../end-processes.ts";

/** An agent that still runs this long after it was to be signalled never was, or did not mind. */
const EXIT_MS = 60_000;

type Way = {
  forks: boolean;
  /** The targets as they were a moment ago, which spares the wait for a table. */
  measured?: ProcessRow[];
  /** The process that draws. Its wrappers go after it, or the shell would prompt while it still writes its last lines. */
  innermost?: ProcessRow;
};

/** Ends what was written down. */
export function endOutside(
  { machine, observer }: MachineHandle,
  settings: Settings,
  { targets, spare }: ImportIntent,
  { forks, measured, innermost }: Way,
) {
  const follow = following(targets, forks);
  let known = measured;
  const pids = new Set(targets.map(({ pid }) => pid));
  const written = new Set(targets.map(identityKey));
  return endProcesses(machine, settings, async () => {
    const rows = known ?? unwrap((await observer.observe({ ...CHEAP, pids: [...pids] })).account).rows;
    known = undefined;
    const newServices = rows.filter(
      (row) => !written.has(identityKey(row)) && sharedServiceKind(row) && pids.has(row.parentPid),
    );
    const spared = withDescendants(rows, [...spare, ...newServices]);
    const found = follow(rows.filter((row) => !spared.has(row)));
    for (const { pid } of found) pids.add(pid);
    const drawing = found.filter((row) => innermost && identityKey(row) === identityKey(innermost));
    const wrappers = withAncestors(found, drawing);
    return found.filter((row) => drawing.includes(row) || !wrappers.has(row));
  });
}

/**
 * An import that was begun and not finished. Its node is stored, and stays. An agent that still runs is never ended
 * later, since its user may have gone on with it. Once it is gone, its helpers are ended.
 */
export function settleImport(
  { ledger, settings }: Pick<Store, "ledger" | "settings">,
  handle: MachineHandle,
  { id, intent, forks }: Unsettled<ImportIntent>,
): Promise<void> {
  const { machine, queue } = handle;
  return queue.run(identityKey(intent.agent), async () => {
    if (!ledger.isUnsettled(id)) return;
    if ((await stillRunning(machine, [intent.agent])).length === 0)
      await endOutside(handle, settings.values, intent, { forks });
    else {
      // It may have been stopped on the way to its SIGKILL.
      await machine.signal(intent.targets, ["SIGCONT"]);
      if (Date.now() - intent.at < EXIT_MS) return;
    }
    ledger.settleEnding(id);
  });
}
