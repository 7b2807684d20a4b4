import { withDescendants } from "../../protocol/family.ts";
import { plural } from "../../protocol/format.ts";
import { identityKey, identityOf } from "../../protocol/identity.ts";
import type { ProcessIdentity, SessionRef } from "../../protocol/names.ts";
import { mergeReceipts } from "../../protocol/receipts.ts";
import { attempt, unwrap } from "../../protocol/reply.ts";
import type { Receipt } from "../../protocol/sessions.ts";
import type { Group } from "../accounting/membership.ts";
import { programOf } from "../accounting/programs.ts";
import { type Choice, chooseTargets, memberRows, remainsOf, withoutSpared } from "../accounting/targets.ts";
import { inSessionQueue, type MachineHandle } from "../sessions/handle.ts";
import type { NodeStates } from "../sessions/node-states.ts";
import { CHEAP, WITH_CLIENTS } from "../sessions/observer.ts";
import type { Reader } from "../sessions/reader.ts";
import { locate, type View } from "../sessions/view.ts";
import type { Cause, SessionIntent } from "../store/ledger.ts";
import type { Store } from "../store/store.ts";
import { type Clock, pollUntil } from "../support/clock.ts";
import type { Terminals } from "../terminals/terminals.ts";
import type { TmuxSession } from "../tmux/session.ts";
import { isSameSession, keyOf } from "../tmux/session-key.ts";
import {
  endProcesses,
  following,
  leftAsStray,
  survivor,
  tally,
  type Unsettled,
  writeOrWarn,
} from "./end-processes.ts";

type Parts = Pick<Store, "layout" | "ledger" | "log" | "settings" | "prompts"> & {
  reader: Reader;
  states: NodeStates;
  terminals: Terminals;
  clock: Clock;
  /** Our own pid, if we are about to exit and so no survivor worth naming. */
  transientPid: number | null;
};

/** With `unlessAttached`, a client that came since the caller looked saves it. */
type Request = Pick<SessionIntent, "session" | "purpose" | "cause"> & Choice & { unlessAttached?: boolean };

export class JustAttached extends Error {}

export class Endings {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Ends a session and removes its node, even if the session was gone already. */
  async kill(handle: MachineHandle, ref: SessionRef, cause: Cause, choice: Choice = {}): Promise<Receipt> {
    const { layout, prompts } = this.#parts;
    const { length } = prompts.waitingAt(layout.nodeOf(ref)?.id ?? null);
    const receipt = await this.#kill(handle, ref, cause, choice);
    if (length > 0)
      receipt.warnings.push(`${plural(length, "prompt")} that had not been delivered went with it.`);
    return receipt;
  }

  #kill(handle: MachineHandle, ref: SessionRef, cause: Cause, choice: Choice): Promise<Receipt> {
    const { reader, layout, log } = this.#parts;
    return inSessionQueue(handle, ref, async () => {
      const view = await reader.read(handle, "beforeKill");
      const found = await attempt(() => ({ session: locate(view, ref) }));
      if (!found.ok) throw new Error(`Nothing was ended. ${found.reason}`);
      if (found.session)
        return this.end(handle, view, found.session, { session: ref, purpose: "kill", cause, ...choice });

      const node = layout.nodeOf(ref);
      if (!node) throw new Error(`There is no such session: ${ref.name} has already ended.`);
      const title = layout.nameOf(node);
      layout.endNode(node.id);
      const leftOn = node.sleep?.leftOn;
      const warnings = leftOn ? [`Only the node was removed. Its session may still run on ${leftOn}.`] : [];
      writeOrWarn(warnings, () => log.add({ ...ref, ...cause, action: "end", title, bytes: null }));
      return { ...mergeReceipts([]), warnings };
    });
  }

  /**
   * The one way to end a session, for a kill and a sleep alike: record the intent, detach our clients, kill
   * it in tmux, which is the commit, and then signal its members. The caller holds the session's queue.
   */
  end(handle: MachineHandle, { account }: View, session: TmuxSession, request: Request): Promise<Receipt> {
    const { layout, ledger, states, clock } = this.#parts;
    const { session: ref, purpose, cause, spare = [], unlessAttached = false } = request;
    const group = account.ok ? account.groups.get(ref.run) : undefined;
    assertCanBeSpared(group, spare);
    const { targets, kept } = chooseTargets(group ? [group] : [], request);
    const services = group?.shared.filter(({ role }) => role === "served") ?? [];
    const intent: SessionIntent = {
      ...{ kind: "session", session: ref, key: keyOf(session), purpose, cause, at: clock.now() },
      targets: targets.map(({ row }) => identityOf(row)),
      spare: [...spare, ...[...kept, ...services].map(({ row }) => identityOf(row))],
    };
    return states.during(layout.nodeOf(ref)?.id, "ending", async () => {
      const warnings: string[] = [];
      const begin = () => ledger.beginEnding(intent);
      const ending = intent.purpose === "kill" ? writeOrWarn(warnings, begin) : begin();
      const settle = () => ending !== null && writeOrWarn(warnings, () => ledger.settleEnding(ending));
      await this.#commit(handle, ref, session, unlessAttached, settle);

      const outcome = await attempt(() => this.#endMembers(handle, intent, group, spare));
      writeOrWarn(warnings, () => this.#conclude(intent, outcome.ok ? outcome.freedBytes : null));
      const ended = [{ name: session.name, socket: session.socket }];
      if (!outcome.ok) {
        warnings.push(`The session is gone, but its processes could not be checked. ${outcome.reason}`);
        return { ...mergeReceipts([]), ended, freedBytes: null, warnings };
      }
      settle();
      const { endedProcesses, freedBytes, survivors } = outcome;
      for (const { pid, command } of endedProcesses.filter((each) =>
        intent.spare.some(({ pid }) => pid === each.pid),
      ))
        warnings.push(`${command} (pid ${pid}) was not signalled, but did not outlive its terminal.`);
      return { ended, endedProcesses, freedBytes, survivors, warnings };
    });
  }

  /** An ending that was begun and not finished: if that session lives it is cancelled, and otherwise finished. */
  settle(handle: MachineHandle, { id, intent, forks }: Unsettled<SessionIntent>): Promise<void> {
    const { layout, ledger, states, settings } = this.#parts;
    const { session, key, targets, spare } = intent;
    return inSessionQueue(handle, session, async () => {
      if (!ledger.isUnsettled(id)) return;
      const listing = unwrap((await handle.observer.list())[session.socket]);
      if (!listing.sessions.some((live) => isSameSession(live, key))) {
        await states.during(layout.nodeOf(session)?.id, "ending", async () => {
          const follow = following(targets, forks);
          await endProcesses(handle.machine, settings.values, async () =>
            follow(withoutSpared(await readRemains(handle, intent, CHEAP), spare).map(({ row }) => row)),
          );
          this.#conclude(intent, null, true);
        });
      }
      ledger.settleEnding(id);
    });
  }

  /** Only a listing proves a kill. If none can be had, the intent stays for the audit to settle. */
  async #commit(
    { tmux, observer }: MachineHandle,
    ref: SessionRef,
    session: TmuxSession,
    unlessAttached: boolean,
    cancel: () => void,
  ) {
    const { terminals, layout } = this.#parts;
    const hadClients = terminals.clientCount(ref.run) > 0;
    terminals.detachAll(ref.run);
    const kill = await attempt(async () => {
      if (unlessAttached && hadClients)
        await pollUntil(async () => !(await observer.find(ref))?.clients, 1000);
      return { output: await tmux.kill(session, unlessAttached) };
    });
    const listing = (await observer.list())[ref.socket];
    if (!listing.ok)
      throw new Error(
        `${layout.mention(ref)} may still be running: the kill could not be confirmed. ${listing.reason}`,
      );
    const alive = listing.sessions.find((live) => isSameSession(live, session));
    if (!alive) return;
    cancel();
    if (unlessAttached && alive.clients > 0) throw new JustAttached("It was attached at the last moment.");
    throw new Error(
      `${layout.mention(ref)} is still running: the kill did not land.${kill.ok ? "" : ` ${kill.reason}`}`,
    );
  }

  /** What was forked after the last table goes too, unless there is a doubt about it. */
  async #endMembers(
    handle: MachineHandle,
    intent: SessionIntent,
    before: Group | undefined,
    chosen: ProcessIdentity[],
  ) {
    const { settings, transientPid } = this.#parts;
    const follow = following(intent.targets, true);
    let remains: Group[] = [];
    const { signalled, survivors } = await endProcesses(handle.machine, settings.values, async () => {
      remains = await readRemains(handle, intent, before ? CHEAP : WITH_CLIENTS);
      const members = withoutSpared(remains, intent.spare);
      const followed = new Set(follow(members.map(({ row }) => row)));
      return members.flatMap(({ row, doubt }) => (followed.has(row) || !doubt ? row : []));
    });

    const tried = new Set(survivors.map(({ pid }) => pid));
    const byChoice = withDescendants(memberRows(remains), chosen);
    const services = [...(before?.shared ?? []), ...remains.flatMap(({ shared }) => shared)];
    const served = new Map(services.map(({ row, kind }) => [identityKey(row), kind]));
    const doubts = new Map(before?.members.map(({ row, doubt }) => [identityKey(row), doubt]));
    const left = remains
      .flatMap(({ members, shared }) => [...members, ...shared.map(({ row }) => ({ row, doubt: null }))])
      .filter(({ row }) => !tried.has(row.pid) && row.pid !== transientPid)
      .flatMap(({ row, doubt }) => {
        const kind = served.get(identityKey(row));
        if (kind !== undefined)
          return kind ? survivor(row, `It is ${kind}, and serves more than this session.`) : [];
        if (byChoice.has(row)) return survivor(row, "You chose to keep it.");
        return leftAsStray(row, doubts.get(identityKey(row)) ?? doubt ?? "It is below one that was left.");
      });
    const { endedProcesses, freedBytes } = await tally(
      handle.machine,
      memberRows(before ? [before] : []),
      signalled,
    );
    return { endedProcesses, freedBytes: before ? freedBytes : null, survivors: [...survivors, ...left] };
  }

  /** What becomes of the node, and the line in the log. */
  #conclude({ session, purpose, cause, at }: SessionIntent, bytes: number | null, isResumed = false): void {
    const { layout, log } = this.#parts;
    const node = layout.nodeOf(session);
    const title = node && layout.nameOf(node);
    if (node && purpose === "kill") layout.endNode(node.id);
    if (node && purpose === "sleep") layout.saveNodes({ ...node, sleep: { ...cause, at, bytes } });
    const action = purpose === "kill" ? "end" : "sleep";
    // An ending that a dropped link cut short may have been asked for again, and be concluded twice.
    if (!isResumed || !log.hasSince(at, session, action))
      log.add({ ...session, ...cause, action, title, bytes });
  }
}

/** The hang-up comes from tmux and the shell, so leaving such a job unsignalled would not keep it. */
function assertCanBeSpared(group: Group | undefined, spare: ProcessIdentity[]): void {
  const keys = new Set(spare.map(identityKey));
  for (const { row, leftTree, doubt } of group?.members ?? [])
    if (
      keys.has(identityKey(row)) &&
      !leftTree &&
      !doubt &&
      row.frontGroupId !== null &&
      row.ignoresHangup === false
    )
      throw new Error(
        `Nothing was ended: ${programOf(row)} (pid ${row.pid}) runs on this terminal, and would be hung up on with it. To be spared, it must be started with setsid.`,
      );
}

async function readRemains(
  { observer }: MachineHandle,
  { session, key }: SessionIntent,
  depth: typeof CHEAP,
): Promise<Group[]> {
  const { account, listings } = await observer.observe(depth);
  unwrap(listings[session.socket]);
  return remainsOf(unwrap(account), key);
}
