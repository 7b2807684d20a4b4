import type { ProcessIdentity, SessionRef } from "../../protocol/names.ts";
import { mergeReceipts } from "../../protocol/receipts.ts";
import { attempt, unwrap } from "../../protocol/reply.ts";
import type { Receipt } from "../../protocol/sessions.ts";
import type { Group } from "../accounting/membership.ts";
import { chooseTargets, memberRows, remainsOf } from "../accounting/targets.ts";
import type { ProcessRow } from "../machine/snapshot.ts";
import { inSessionQueue, type MachineHandle } from "../sessions/handle.ts";
import type { NodeStates } from "../sessions/node-states.ts";
import { CHEAP } from "../sessions/observer.ts";
import type { Reader } from "../sessions/reader.ts";
import { locate, type View } from "../sessions/view.ts";
import type { Cause, SessionIntent } from "../store/ledger.ts";
import type { Store } from "../store/store.ts";
import { type Clock, pollUntil } from "../support/clock.ts";
import type { Terminals } from "../terminals/terminals.ts";
import type { TmuxSession } from "../tmux/session.ts";
import { isSameSession, keyOf } from "../tmux/session-key.ts";
import { endProcesses, survivor, tally, writeOrWarn } from "./end-processes.ts";

type Parts = Pick<Store, "layout" | "ledger" | "log"> & {
  reader: Reader;
  states: NodeStates;
  terminals: Terminals;
  clock: Clock;
  /** Our own pid, if we are about to exit and so no survivor worth naming. */
  transientPid: number | null;
};

/** With `unlessAttached`, a client that came since the caller looked saves it. */
type Request = Omit<SessionIntent, "kind" | "key"> & { unlessAttached?: boolean };

export class Endings {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Ends a session and removes its node, even if the session was gone already. */
  kill(
    handle: MachineHandle,
    ref: SessionRef,
    cause: Cause,
    spare: ProcessIdentity[] = [],
  ): Promise<Receipt> {
    const { reader, layout } = this.#parts;
    return inSessionQueue(handle, ref, async () => {
      const view = await reader.read(handle, "beforeKill");
      const found = await attempt(() => ({ session: locate(view, ref) }));
      if (!found.ok) throw new Error(`Nothing was ended. ${found.reason}`);
      if (found.session)
        return this.end(handle, view, found.session, { session: ref, purpose: "kill", cause, spare });

      const node = layout.nodeOf(ref);
      if (!node) throw new Error(`There is no such session: ${ref.name} has already ended.`);
      layout.endNode(node.id);
      const leftOn = node.sleep?.leftOn;
      const warnings = leftOn ? [`Only the node was removed. Its session may still run on ${leftOn}.`] : [];
      return { ...mergeReceipts([]), warnings };
    });
  }

  /**
   * The one way to end a session, for a kill and a sleep alike: record the intent, detach our clients, kill
   * it in tmux, which is the commit, and then signal its members. The caller holds the session's queue.
   */
  end(handle: MachineHandle, { account }: View, session: TmuxSession, request: Request): Promise<Receipt> {
    const { layout, ledger, states } = this.#parts;
    const { unlessAttached = false, ...asked } = request;
    const intent: SessionIntent = { ...asked, kind: "session", key: keyOf(session) };
    const ref = intent.session;
    return states.during(layout.nodeOf(ref)?.id, "ending", async () => {
      const warnings: string[] = [];
      const begin = () => ledger.beginEnding(intent);
      const ending = intent.purpose === "kill" ? writeOrWarn(warnings, begin) : begin();
      const settle = () => ending !== null && writeOrWarn(warnings, () => ledger.settleEnding(ending));
      await this.#commit(handle, ref, session, unlessAttached, settle);

      const group = account.ok ? account.groups.get(ref.run) : undefined;
      const outcome = await attempt(() =>
        this.#endMembers(handle, intent, group ? memberRows([group]) : null),
      );
      writeOrWarn(warnings, () => this.#conclude(intent, outcome.ok ? outcome.freedBytes : null));
      const ended = [{ name: session.name, socket: session.socket }];
      if (!outcome.ok) {
        warnings.push(`The session is gone, but its processes could not be checked. ${outcome.reason}`);
        return { ...mergeReceipts([]), ended, freedBytes: null, warnings };
      }
      settle();
      const { endedProcesses, freedBytes, survivors } = outcome;
      return { ended, endedProcesses, freedBytes, survivors, warnings };
    });
  }

  /** An ending that was begun and not finished: if that session lives it is cancelled, and otherwise finished. */
  settle(handle: MachineHandle, id: number, intent: SessionIntent): Promise<void> {
    const { layout, ledger, states } = this.#parts;
    const { session, key } = intent;
    return inSessionQueue(handle, session, async () => {
      if (!ledger.isUnsettled(id)) return;
      const listing = unwrap((await handle.observer.list())[session.socket]);
      if (!listing.sessions.some((live) => isSameSession(live, key))) {
        await states.during(layout.nodeOf(session)?.id, "ending", async () => {
          await this.#endMembers(handle, intent, null);
          this.#conclude(intent, null);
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
    const { terminals } = this.#parts;
    const hadClients = terminals.clientCount(ref.run) > 0;
    terminals.detachAll(ref.run);
    const kill = await attempt(async () => {
      if (unlessAttached && hadClients)
        await pollUntil(async () => !(await observer.find(ref))?.clients, 1000);
      return { output: await tmux.kill(session, unlessAttached) };
    });
    const listing = (await observer.list())[ref.socket];
    if (!listing.ok)
      throw new Error(`${ref.name} may still be running: the kill could not be confirmed. ${listing.reason}`);
    const alive = listing.sessions.find((live) => isSameSession(live, session));
    if (!alive) return;
    cancel();
    if (unlessAttached && alive.clients > 0) throw new Error("It was attached at the last moment.");
    throw new Error(
      `${ref.name} is still running: the kill did not land.${kill.ok ? "" : ` ${kill.reason}`}`,
    );
  }

  async #endMembers(
    { machine, observer }: MachineHandle,
    intent: SessionIntent,
    measured: ProcessRow[] | null,
  ) {
    let remains: Group[] = [];
    const { signalled, survivors } = await endProcesses(machine, async () => {
      const { account, listings } = await observer.observe(CHEAP);
      unwrap(listings[intent.session.socket]);
      remains = remainsOf(unwrap(account), intent.key);
      return chooseTargets(remains, intent.spare).targets;
    });
    const kept = chooseTargets(remains, intent.spare).spared.map((row) =>
      survivor(row, "You chose to keep it."),
    );
    const services = remains
      .flatMap(({ shared }) => shared)
      .filter(({ row, kind }) => kind && row.pid !== this.#parts.transientPid)
      .map(({ row, kind }) => survivor(row, `It is ${kind}, which serves more than this session.`));
    const { endedProcesses, freedBytes } = await tally(machine, measured ?? [], signalled);
    return {
      endedProcesses,
      freedBytes: measured && freedBytes,
      survivors: [...survivors, ...kept, ...services],
    };
  }

  /** What becomes of the node, and the line in the log. */
  #conclude({ session, purpose, cause }: SessionIntent, bytes: number | null): void {
    const { layout, log, clock } = this.#parts;
    const node = layout.nodeOf(session);
    if (node && purpose === "kill") layout.endNode(node.id);
    if (node && purpose === "sleep")
      layout.saveNodes({ ...node, sleep: { ...cause, at: clock.now(), bytes } });
    const action = purpose === "kill" ? "end" : "sleep";
    log.add({ ...session, ...cause, action, title: node?.title ?? null, bytes });
  }
}
