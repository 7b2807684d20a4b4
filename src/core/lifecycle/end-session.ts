import type { ProcessIdentity, SessionRef } from "../../protocol/names.ts";
import { attempt, reasonOf, unwrap } from "../../protocol/reply.ts";
import type { Receipt, Survivor } from "../../protocol/sessions.ts";
import type { Group } from "../accounting/membership.ts";
import { chooseTargets, memberRows, remainsOf } from "../accounting/targets.ts";
import type { ProcessRow, TmuxSession } from "../machine/snapshot.ts";
import { CHEAP, EXACT, findSession } from "../sessions/observer.ts";
import type { Core } from "../supervisor/core.ts";
import { endProcesses, survivor } from "./end-processes.ts";
import type { Intent } from "./ledger.ts";
import { emptyReceipt, tally } from "./receipt.ts";

type SessionIntent = Extract<Intent, { kind: "session" }>;

/** Starts and endings of one name happen one after another. */
export const inSessionQueue = <Result>(
  core: Core,
  { machine, socket, name }: SessionRef,
  work: () => Promise<Result>,
) => core.sessionQueue.run(JSON.stringify([machine, socket, name]), work);

/** A person's own kill goes ahead on a full disk, so a write that fails becomes a warning. */
export function writeOrWarn<Result>(warnings: string[], write: () => Result): Result | null {
  try {
    return write();
  } catch (error) {
    const warning = `This ending could not be written down: ${reasonOf(error)}`;
    if (!warnings.includes(warning)) warnings.push(warning);
    return null;
  }
}

/**
 * The one way to end a session: record the intent, detach our clients, kill it in tmux, which is the
 * commit, and then signal its members.
 */
export function endSession(core: Core, ref: SessionRef, spare: ProcessIdentity[] = []): Promise<Receipt> {
  return inSessionQueue(core, ref, async () => {
    const node = core.layout.nodeOf(ref);
    const before = await core.machines.get(ref.machine).observer.observe(EXACT);
    const listing = before.listings[ref.socket];
    if (!listing.ok) throw new Error(`Nothing was ended. ${listing.reason}`);

    const session = findSession(before.listings, ref);
    if (!session) {
      if (!node) throw new Error(`There is no such session: ${ref.name} has already ended.`);
      core.layout.removeNode(node.id);
      return emptyReceipt();
    }

    return core.states.during(node?.id, "ending", async () => {
      const warnings: string[] = [];
      const intent: SessionIntent = { kind: "session", session: ref, birth: session.birth, spare };
      const ending = writeOrWarn(warnings, () => core.ledger.beginEnding(intent));
      const settle = () => ending !== null && writeOrWarn(warnings, () => core.ledger.settleEnding(ending));

      core.terminals.detachAll(ref.life);
      await commit(core, ref, session, settle);
      const group = before.account.ok ? before.account.groups.get(ref.life) : undefined;
      const outcome = await attempt(() => endMembers(core, intent, group ? memberRows([group]) : null));
      if (node) writeOrWarn(warnings, () => core.layout.removeNode(node.id));
      const ended = [{ name: session.name, socket: session.socket }];
      if (!outcome.ok) {
        warnings.push(`The session is gone, but its processes could not be checked. ${outcome.reason}`);
        return { ...emptyReceipt(), ended, freedBytes: null, warnings };
      }
      settle();
      const { endedProcesses, freedBytes, survivors } = outcome;
      return { ended, endedProcesses, freedBytes, survivors, warnings };
    });
  });
}

/** Only a listing proves a kill. If none can be had, the intent stays for the audit to settle. */
async function commit(core: Core, ref: SessionRef, session: TmuxSession, cancel: () => void): Promise<void> {
  const { tmux, observer } = core.machines.get(ref.machine);
  const kill = await attempt(async () => ({ output: await tmux.kill(session) }));
  const listing = (await observer.list())[ref.socket];
  if (!listing.ok)
    throw new Error(`${ref.name} may still be running: the kill could not be confirmed. ${listing.reason}`);
  if (listing.sessions.some(({ birth }) => birth === session.birth)) {
    cancel();
    throw new Error(
      `${ref.name} is still running: the kill did not land.${kill.ok ? "" : ` ${kill.reason}`}`,
    );
  }
}

async function endMembers(
  core: Core,
  { session, birth, spare }: SessionIntent,
  measured: ProcessRow[] | null,
) {
  const { machine, observer } = core.machines.get(session.machine);
  let remains: Group[] = [];
  const { signalled, survivors } = await endProcesses(machine, async () => {
    const { account, listings } = await observer.observe(CHEAP);
    unwrap(listings[session.socket]);
    remains = remainsOf(unwrap(account), { life: session.life, birth });
    return chooseTargets(remains, spare).targets;
  });

  const left: Survivor[] = [
    ...chooseTargets(remains, spare).spared.map((row) => survivor(row, "You chose to keep it.")),
    ...remains
      .flatMap(({ shared }) => shared)
      .flatMap(({ row, kind }) =>
        kind && row.pid !== core.transientPid
          ? [survivor(row, `It is ${kind}, which serves more than this session. All below it was left too.`)]
          : [],
      ),
  ];
  const { endedProcesses, freedBytes } = await tally(machine, measured ?? [], signalled);
  return { endedProcesses, freedBytes: measured && freedBytes, survivors: [...survivors, ...left] };
}

/** An ending that was begun and not finished: if that run lives it is cancelled, and otherwise finished. */
export function settleSessionEnding(core: Core, id: number, intent: SessionIntent): Promise<void> {
  const { session, birth } = intent;
  return inSessionQueue(core, session, async () => {
    if (!core.ledger.isUnsettled(id)) return;
    const listing = unwrap((await core.machines.get(session.machine).observer.list())[session.socket]);
    if (!listing.sessions.some((live) => live.birth === birth)) {
      const node = core.layout.nodeOf(session);
      await core.states.during(node?.id, "ending", async () => {
        await endMembers(core, intent, null);
        if (node) core.layout.removeNode(node.id);
      });
    }
    core.ledger.settleEnding(id);
  });
}
