import { identityKey, identityOf } from "../../protocol/identity.ts";
import type { ProcessIdentity } from "../../protocol/names.ts";
import { unwrap } from "../../protocol/reply.ts";
import type { Receipt } from "../../protocol/sessions.ts";
import { programOf } from "../accounting/programs.ts";
import { chooseProcesses, memberRows } from "../accounting/targets.ts";
import { memoryOf } from "../accounting/totals.ts";
import { stillRunning } from "../machine/machine.ts";
import type { MachineHandle } from "../sessions/handle.ts";
import { CHEAP, EXACT } from "../sessions/observer.ts";
import type { Cause, Ledger, ProcessIntent } from "../store/ledger.ts";
import type { Store } from "../store/store.ts";
import { endProcesses, tally, writeOrWarn } from "./end-processes.ts";
import type { Guard } from "./guard.ts";

const NO_LONGER = {
  strays: "It is not a stray now, so it was left alone.",
  members: "It is not a member of a live session now, so it was left alone.",
};

/** What was found below a target stays one, even after its parent has gone. */
function signalChosen(handle: MachineHandle, { kind, targets }: ProcessIntent) {
  let roots: ProcessIdentity[] = targets;
  return endProcesses(handle.machine, async () => {
    const chosen = chooseProcesses(unwrap((await handle.observer.observe(CHEAP)).account), kind, roots);
    roots = chosen;
    return chosen;
  });
}

/** Ends strays, or single members, that a person picked. Nothing else can be reached through it. */
export function endChosen(
  { ledger, log, guard }: Pick<Store, "ledger" | "log"> & { guard: Guard },
  handle: MachineHandle,
  { kind, processes: picked }: { kind: ProcessIntent["kind"]; processes: ProcessIdentity[] },
  cause: Cause,
): Promise<Receipt> {
  const { machine, observer, queue } = handle;
  return queue.run("processes", async () => {
    const { account } = await observer.observe(EXACT);
    if (!account.ok) throw new Error(`Nothing was ended. ${account.reason}`);

    const measured = chooseProcesses(account, kind, picked);
    const chosenKeys = new Set(measured.map(identityKey));
    const passedOver = await stillRunning(
      machine,
      picked.filter((process) => !chosenKeys.has(identityKey(process))),
    );
    const warnings: string[] = [];
    const intent: ProcessIntent = { kind, machine: machine.id, targets: measured.map(identityOf) };
    const ending = writeOrWarn(warnings, () => ledger.beginEnding(intent));
    const { signalled, survivors } = await signalChosen(handle, intent);
    if (ending !== null) writeOrWarn(warnings, () => ledger.settleEnding(ending));
    const gain = await tally(machine, measured, signalled);
    for (const key of chosenKeys) guard.update(key, "gone");
    const ended = new Set(gain.endedProcesses.map(({ pid }) => pid));
    for (const group of account.groups.values()) {
      const rows = memberRows([group]).filter(
        (row) => ended.has(row.pid) && chosenKeys.has(identityKey(row)),
      );
      if (rows.length === 0) continue;
      const what = { name: group.origin.name, title: [...new Set(rows.map(programOf))].join(", ") };
      writeOrWarn(warnings, () =>
        log.add({ ...cause, ...what, action: "end", machine: machine.id, bytes: memoryOf(rows) }),
      );
    }
    return {
      ended: [],
      ...gain,
      survivors: [...survivors, ...passedOver.map(({ pid }) => ({ pid, command: "", why: NO_LONGER[kind] }))],
      warnings,
    };
  });
}

export function settleChosenEnding(
  ledger: Ledger,
  handle: MachineHandle,
  id: number,
  intent: ProcessIntent,
): Promise<void> {
  return handle.queue.run("processes", async () => {
    if (!ledger.isUnsettled(id)) return;
    await signalChosen(handle, intent);
    ledger.settleEnding(id);
  });
}
