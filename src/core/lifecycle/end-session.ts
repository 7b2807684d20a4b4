import type { ProcessIdentity, SessionRef } from "../../protocol/names.ts";
import { attempt, reasonOf, unwrap } from "../../protocol/reply.ts";
import type { Receipt } from "../../protocol/sessions.ts";
import type { Group } from "../accounting/membership.ts";
import { chooseTargets, memberRows, remainsOf } from "../accounting/targets.ts";
import { listedSessions, type ProcessRow, type TmuxSession } from "../machine/snapshot.ts";
import { CHEAP, EXACT, findSession, type Observation } from "../sessions/observer.ts";
import type { Core } from "../supervisor/core.ts";
import { pollUntil } from "../support/poll.ts";
import { endProcesses, survivor } from "./end-processes.ts";
import type { Cause, Intent } from "./ledger.ts";
import { emptyReceipt, tally } from "./receipt.ts";
import { removeNode } from "./remember.ts";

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

/** Null only if the session is known to be gone. */
export function locate({ listings, account }: Observation, ref: SessionRef): TmuxSession | null {
  const session = findSession(listings, ref);
  if (!session && account.ok && account.hidden.has(ref.life)) {
    throw new Error(`The tmux server of ${ref.name} is running, but its socket leads elsewhere.`);
  }
  if (!session && listedSessions(listings).some(({ birth }) => birth === ref.life)) {
    throw new Error(`${ref.name} was adopted since you were asked.`);
  }
  return session;
}

/** Ends a session and removes its node, even if the session was gone already. */
export function killSession(
  core: Core,
  ref: SessionRef,
  cause: Cause,
  spare: ProcessIdentity[] = [],
): Promise<Receipt> {
  return inSessionQueue(core, ref, async () => {
    const { observer, tracker } = core.machines.get(ref.machine);
    const before = await observer.observe(EXACT);
    await tracker.caughtUp();
    const found = await attempt(() => ({ session: locate(before, ref) }));
    if (!found.ok) throw new Error(`Nothing was ended. ${found.reason}`);
    if (found.session)
      return endSession(core, found.session, before, { session: ref, purpose: "kill", cause, spare });

    const node = core.layout.nodeOf(ref);
    if (!node) throw new Error(`There is no such session: ${ref.name} has already ended.`);
    removeNode(core, node.id);
    const leftOn = node.sleep?.leftOn;
    const warnings = leftOn ? [`Only the node was removed. Its session may still run on ${leftOn}.`] : [];
    return { ...emptyReceipt(), warnings };
  });
}

/**
 * The one way to end a session, for a kill and a sleep alike: record the intent, detach our clients, kill
 * it in tmux, which is the commit, and then signal its members. The caller holds the session's queue.
 * With `unlessAttached`, a client that came since the caller looked saves it.
 */
export function endSession(
  core: Core,
  session: TmuxSession,
  { account }: Observation,
  {
    unlessAttached = false,
    ...request
  }: Omit<SessionIntent, "kind" | "birth"> & { unlessAttached?: boolean },
): Promise<Receipt> {
  const intent: SessionIntent = { ...request, kind: "session", birth: session.birth };
  const ref = intent.session;
  return core.states.during(core.layout.nodeOf(ref)?.id, "ending", async () => {
    const warnings: string[] = [];
    const begin = () => core.ledger.beginEnding(intent);
    const ending = intent.purpose === "kill" ? writeOrWarn(warnings, begin) : begin();
    const settle = () => ending !== null && writeOrWarn(warnings, () => core.ledger.settleEnding(ending));

    await commit(core, ref, session, unlessAttached, settle);
    const group = account.ok ? account.groups.get(ref.life) : undefined;
    const outcome = await attempt(() => endMembers(core, intent, group ? memberRows([group]) : null));
    writeOrWarn(warnings, () => conclude(core, intent, outcome.ok ? outcome.freedBytes : null));
    const ended = [{ name: session.name, socket: session.socket }];
    if (!outcome.ok) {
      warnings.push(`The session is gone, but its processes could not be checked. ${outcome.reason}`);
      return { ...emptyReceipt(), ended, freedBytes: null, warnings };
    }
    settle();
    const { endedProcesses, freedBytes, survivors } = outcome;
    return { ended, endedProcesses, freedBytes, survivors, warnings };
  });
}

/** Only a listing proves a kill. If none can be had, the intent stays for the audit to settle. */
async function commit(
  core: Core,
  ref: SessionRef,
  session: TmuxSession,
  unlessAttached: boolean,
  cancel: () => void,
) {
  const { tmux, observer } = core.machines.get(ref.machine);
  const hadClients = core.terminals.clientCount(ref.life) > 0;
  core.terminals.detachAll(ref.life);
  const kill = await attempt(async () => {
    if (unlessAttached && hadClients) await pollUntil(async () => !(await observer.find(ref))?.clients, 1000);
    return { output: await tmux.kill(session, unlessAttached) };
  });

  const listing = (await observer.list())[ref.socket];
  if (!listing.ok)
    throw new Error(`${ref.name} may still be running: the kill could not be confirmed. ${listing.reason}`);
  const alive = listing.sessions.find(({ birth }) => birth === session.birth);
  if (!alive) return;
  cancel();
  if (unlessAttached && alive.clients > 0) throw new Error("It was attached at the last moment.");
  throw new Error(`${ref.name} is still running: the kill did not land.${kill.ok ? "" : ` ${kill.reason}`}`);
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

  const kept = chooseTargets(remains, spare).spared.map((row) => survivor(row, "You chose to keep it."));
  const services = remains
    .flatMap(({ shared }) => shared)
    .flatMap(({ row, kind }) =>
      kind && row.pid !== core.transientPid
        ? survivor(row, `It is ${kind}, which serves more than this session.`)
        : [],
    );
  const { endedProcesses, freedBytes } = await tally(machine, measured ?? [], signalled);
  return {
    endedProcesses,
    freedBytes: measured && freedBytes,
    survivors: [...survivors, ...kept, ...services],
  };
}

/** What becomes of the node, and the line in the log. */
function conclude(core: Core, { session, purpose, cause }: SessionIntent, bytes: number | null): void {
  const node = core.layout.nodeOf(session);
  if (node && purpose === "kill") removeNode(core, node.id);
  if (node && purpose === "sleep")
    core.layout.saveNodes({ ...node, sleep: { ...cause, at: core.clock.now(), bytes } });
  core.log.add({
    ...session,
    ...cause,
    action: purpose === "kill" ? "end" : "sleep",
    title: node?.title ?? null,
    bytes,
  });
}

/** An ending that was begun and not finished: if that run lives it is cancelled, and otherwise finished. */
export function settleSessionEnding(core: Core, id: number, intent: SessionIntent): Promise<void> {
  const { session, birth } = intent;
  return inSessionQueue(core, session, async () => {
    if (!core.ledger.isUnsettled(id)) return;
    const listing = unwrap((await core.machines.get(session.machine).observer.list())[session.socket]);
    if (!listing.sessions.some((live) => live.birth === birth)) {
      await core.states.during(core.layout.nodeOf(session)?.id, "ending", async () => {
        await endMembers(core, intent, null);
        conclude(core, intent, null);
      });
    }
    core.ledger.settleEnding(id);
  });
}
