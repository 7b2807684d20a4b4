import { identityKey, identityOf } from "../../protocol/identity.ts";
import type { ProcessIdentity } from "../../protocol/names.ts";
import { unwrap } from "../../protocol/reply.ts";
import type { Receipt } from "../../protocol/sessions.ts";
import type { Account } from "../accounting/membership.ts";
import { programOf } from "../accounting/programs.ts";
import { chooseProcesses, memberRows, type ProcessKind } from "../accounting/targets.ts";
import { memoryOf } from "../accounting/totals.ts";
import { stillRunning } from "../machine/machine.ts";
import type { ProcessRow } from "../machine/snapshot.ts";
import { CHEAP, EXACT } from "../sessions/observer.ts";
import type { Core } from "../supervisor/core.ts";
import { endProcesses } from "./end-processes.ts";
import { writeOrWarn } from "./end-session.ts";
import type { Cause, Intent } from "./ledger.ts";
import { tally } from "./receipt.ts";

type ChosenIntent = Extract<Intent, { kind: ProcessKind }>;

const NO_LONGER = {
  strays: "It is not a stray now, so it was left alone.",
  members: "It is not a member of a live session now, so it was left alone.",
};

/** What was found below a target stays one, even after its parent has gone. */
function signalChosen(core: Core, { machine, kind, targets }: ChosenIntent) {
  const handle = core.machines.get(machine);
  let roots: ProcessIdentity[] = targets;
  return endProcesses(handle.machine, async () => {
    const chosen = chooseProcesses(unwrap((await handle.observer.observe(CHEAP)).account), kind, roots);
    roots = chosen;
    return chosen;
  });
}

/** One line for each session that the processes came from. */
function logEnded(core: Core, machine: string, { groups }: Account, ended: ProcessRow[], cause: Cause): void {
  for (const group of groups.values()) {
    const rows = memberRows([group]).filter((row) => ended.includes(row));
    const title = [...new Set(rows.map(programOf))].join(", ");
    if (rows.length > 0)
      core.log.add({
        ...cause,
        action: "end",
        machine,
        name: group.origin.name,
        title,
        bytes: memoryOf(rows),
      });
  }
}

/** Ends strays, or single members, that a person picked. Nothing else can be reached through it. */
export function endChosen(
  core: Core,
  machineId: string,
  kind: ProcessKind,
  picked: ProcessIdentity[],
  cause: Cause,
): Promise<Receipt> {
  return core.sessionQueue.run(`processes on ${machineId}`, async () => {
    const { machine, observer } = core.machines.get(machineId);
    const { account } = await observer.observe(EXACT);
    if (!account.ok) throw new Error(`Nothing was ended. ${account.reason}`);

    const measured = chooseProcesses(account, kind, picked);
    const chosenKeys = new Set(measured.map(identityKey));
    const passedOver = await stillRunning(
      machine,
      picked.filter((process) => !chosenKeys.has(identityKey(process))),
    );
    const warnings: string[] = [];
    const intent: ChosenIntent = { kind, machine: machineId, targets: measured.map(identityOf) };
    const ending = writeOrWarn(warnings, () => core.ledger.beginEnding(intent));
    const { signalled, survivors } = await signalChosen(core, intent);
    if (ending !== null) writeOrWarn(warnings, () => core.ledger.settleEnding(ending));
    const gain = await tally(machine, measured, signalled);
    for (const key of chosenKeys) core.guard.update(key, "gone");
    writeOrWarn(warnings, () =>
      logEnded(
        core,
        machineId,
        account,
        measured.filter((row) => gain.endedProcesses.some(({ pid }) => pid === row.pid)),
        cause,
      ),
    );
    return {
      ended: [],
      ...gain,
      survivors: [...survivors, ...passedOver.map(({ pid }) => ({ pid, command: "", why: NO_LONGER[kind] }))],
      warnings,
    };
  });
}

export function settleChosenEnding(core: Core, id: number, intent: ChosenIntent): Promise<void> {
  return core.sessionQueue.run(`processes on ${intent.machine}`, async () => {
    if (!core.ledger.isUnsettled(id)) return;
    await signalChosen(core, intent);
    core.ledger.settleEnding(id);
  });
}
