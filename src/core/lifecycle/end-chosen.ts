import { groupBy } from "../../protocol/collections.ts";
import { withDescendants } from "../../protocol/family.ts";
import { identityKey, identityOf } from "../../protocol/identity.ts";
import type { ProcessIdentity } from "../../protocol/names.ts";
import { unwrap } from "../../protocol/reply.ts";
import type { Receipt } from "../../protocol/sessions.ts";
import type { Settings } from "../../protocol/settings.ts";
import { programOf } from "../accounting/programs.ts";
import { chooseProcesses, memberRows, whyOnlyByName, withoutSpared } from "../accounting/targets.ts";
import { memoryOf } from "../accounting/totals.ts";
import { stillRunning } from "../machine/machine.ts";
import type { MachineHandle } from "../sessions/handle.ts";
import { CHEAP, EXACT } from "../sessions/observer.ts";
import type { Cause, ProcessIntent } from "../store/ledger.ts";
import type { Store } from "../store/store.ts";
import type { Clock } from "../support/clock.ts";
import { endProcesses, following, leftAsStray, tally, type Unsettled, writeOrWarn } from "./end-processes.ts";
import type { Guard } from "./guard.ts";

const NO_LONGER = {
  strays: "It is not a stray now, so it was left alone.",
  members: "It is not a member of a live session now, so it was left alone.",
};

export type ChosenParts = Pick<Store, "ledger" | "log" | "settings"> & { guard: Guard; clock: Clock };

/** `named`: a person pointed at these very strays, so they go even if they are another's, or may serve others. */
type Request = {
  kind: ProcessIntent["kind"];
  processes: ProcessIdentity[];
  spare?: ProcessIdentity[] | undefined;
  named?: boolean | undefined;
};

function signalChosen(
  { machine, observer }: MachineHandle,
  settings: Settings,
  { kind, targets, spare }: ProcessIntent,
  forks: boolean,
) {
  const follow = following(targets, forks && kind === "strays");
  return endProcesses(machine, settings, async () => {
    const { groups } = unwrap((await observer.observe(CHEAP)).account);
    const ofKind = [...groups.values()].filter(({ origin }) => (origin.live ? "members" : "strays") === kind);
    return follow(withoutSpared(ofKind, spare).map(({ row }) => row));
  });
}

/** Ends strays, or single members, that a person picked. Nothing else can be reached through it. */
export function endChosen(
  { ledger, log, settings, guard, clock }: ChosenParts,
  handle: MachineHandle,
  { kind, processes: picked, spare = [], named = kind === "members" }: Request,
  cause: Cause,
): Promise<Receipt> {
  const { machine, observer, queue } = handle;
  return queue.run("processes", async () => {
    const { account } = await observer.observe(EXACT);
    if (!account.ok) throw new Error(`Nothing was ended. ${account.reason}`);

    const spared = withDescendants(memberRows([...account.groups.values()]), spare);
    const found = chooseProcesses(account, kind, picked)
      .filter(({ member }) => !spared.has(member.row))
      .map(({ group, member }) => {
        return { group, row: member.row, objection: named ? null : whyOnlyByName(group, member) };
      });
    const chosen = found.filter(({ objection }) => !objection);
    const measured = chosen.map(({ row }) => row);
    const foundKeys = new Set(found.map(({ row }) => identityKey(row)));
    const passedOver = await stillRunning(
      machine,
      picked.filter((process) => !foundKeys.has(identityKey(process))),
    );
    const warnings: string[] = [];
    const intent: ProcessIntent = {
      kind,
      machine: machine.id,
      at: clock.now(),
      targets: measured.map(identityOf),
      spare,
    };
    const ending = writeOrWarn(warnings, () => ledger.beginEnding(intent));
    const { signalled, survivors } = await signalChosen(handle, settings.values, intent, true);
    if (ending !== null) writeOrWarn(warnings, () => ledger.settleEnding(ending));
    const gain = await tally(machine, measured, signalled);

    const gone = new Set(gain.endedProcesses.map(({ pid }) => pid));
    const ended = chosen.filter(({ row }) => gone.has(row.pid));
    guard.forget(ended.map(({ row }) => row));
    for (const [{ origin }, own] of groupBy(ended, ({ group }) => group)) {
      const rows = own.map(({ row }) => row);
      const programs = [...new Set(rows.map(programOf))].join(", ");
      const reason = `${kind === "strays" ? `Its strays: ${programs}` : `Only ${programs}`}. ${cause.reason}`;
      const what = () => ({
        socket: origin.socket,
        name: origin.name,
        title: log.titleOf(machine.id, origin),
        reason,
      });
      writeOrWarn(warnings, () =>
        log.add({ ...cause, ...what(), action: "end", machine: machine.id, bytes: memoryOf(rows) }),
      );
    }
    const left = [
      ...found.flatMap(({ row, objection }) => (objection ? leftAsStray(row, objection) : [])),
      ...passedOver.map(({ pid }) => ({ pid, command: "", why: NO_LONGER[kind] })),
    ];
    return { ended: [], ...gain, survivors: [...survivors, ...left], warnings };
  });
}

export function settleChosenEnding(
  { ledger, settings }: Pick<ChosenParts, "ledger" | "settings">,
  handle: MachineHandle,
  { id, intent, forks }: Unsettled<ProcessIntent>,
): Promise<void> {
  return handle.queue.run("processes", async () => {
    if (!ledger.isUnsettled(id)) return;
    await signalChosen(handle, settings.values, intent, forks);
    ledger.settleEnding(id);
  });
}
