import { identityKey } from "../../protocol/identity.ts";
import type { SessionRef } from "../../protocol/names.ts";
import type { AgentLibrary } from "../agents/library.ts";
import { endingOf } from "../agents/transcripts/entries.ts";
import { stillRunning } from "../machine/machine.ts";
import type { Attention } from "../sessions/attention.ts";
import { hasAgent } from "../sessions/followed-panes.ts";
import type { MachineHandle } from "../sessions/handle.ts";
import type { NodeStates } from "../sessions/node-states.ts";
import { isSpeaker, speakerOf } from "../sessions/transcripts.ts";
import type { StoredNode } from "../store/layout.ts";
import type { Speaker } from "../store/resumption.ts";
import type { Store } from "../store/store.ts";
import { Announcer } from "../support/announcer.ts";
import type { Clock } from "../support/clock.ts";
import type { TmuxSession } from "../tmux/session.ts";
import type { Remembrance } from "./remember.ts";

type Parts = Pick<Store, "layout" | "marks" | "log" | "isOpen"> & {
  agents: AgentLibrary;
  states: NodeStates;
  attention: Attention;
  remembrance: Remembrance;
  clock: Clock;
  report(task: string, error: unknown): void;
};

type Fate = "alive" | "finished" | "crashed" | "ended";

const QUIT_MS = 10_000;
/** What shells and runtimes say of a program that has died. */
const LAST_WORDS = /killed|terminated|abort|segmentation fault|core dumped|out of memory|panic|fatal error/i;

/** Somebody pressed a key in its turn, it went soon after, and nothing on its screen says that it died. */
async function looksQuit(
  { observer, tmux }: MachineHandle,
  node: StoredNode | null,
  promptedAt: number,
): Promise<boolean> {
  const listed = node && observer.sessionOf(node.session);
  const keyAt = Math.max(listed?.lastKeyAt ?? 0, listed?.typing?.at ?? 0);
  if (!listed || keyAt <= promptedAt || listed.lastOutputAt - keyAt > QUIT_MS) return false;
  return !LAST_WORDS.test(await tmux.history(listed, { lines: 0, colours: false }));
}

/** Writes down each turn as it begins, so that its end is told even if its agent dies, or no supervisor runs then. */
export class TurnEnds {
  /** For the turns that the tracker may not have seen. */
  readonly ended = new Announcer<StoredNode>();
  readonly #parts: Parts;
  /** By process. */
  readonly #settling = new Map<string, Promise<Fate>>();
  /** By node: the process whose turn this supervisor has seen for itself. */
  readonly #witnessed = new Map<string, string>();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  follow(handle: MachineHandle): void {
    const { layout, marks, states, report, isOpen } = this.#parts;
    const { machine, tracker, observer } = handle;
    const review = (node: StoredNode | null) => {
      try {
        if (node) this.#review(handle, node);
      } catch (error) {
        report("noting a turn", error);
      }
    };
    for (const source of [tracker.changed, tracker.vacated])
      source.listen(
        ({ socket, run }: TmuxSession) =>
          isOpen() && review(layout.nodeOf({ machine: machine.id, socket, run })),
      );
    tracker.turned.listen(({ session, from }) => {
      const node = from === "working" && isOpen() && layout.nodeOf({ ...session, machine: machine.id });
      try {
        if (node) marks.set(node.id, { lastEndAt: null });
      } catch (error) {
        report("noting a turn", error);
      }
    });
    for (const source of [observer.listed, states.changed])
      source.listen(() => {
        for (const node of isOpen() ? layout.nodesOn(machine.id) : [])
          if (marks.of(node.id).turn) review(node);
      });
  }

  /** Resolves when every agent that has been missed so far is accounted for. */
  async settled(): Promise<void> {
    await Promise.allSettled(this.#settling.values());
  }

  /** For a turn that began at that time, and may have been too short to be seen. */
  finished(node: StoredNode, since: number): void {
    this.#parts.attention.mark(node.session, this.#parts.states.sessionOf(node), "finished", since);
    this.#parts.marks.set(node.id, { lastEndAt: null });
    this.ended.announce(node);
  }

  needsYou(session: SessionRef): void {
    this.#parts.attention.mark(session, null, "needs-you");
  }

  dismissCrash(handle: MachineHandle, node: StoredNode): void {
    const { marks, remembrance } = this.#parts;
    const { unread } = marks.of(node.id);
    marks.set(node.id, { cut: null, unread: unread?.kind === "crashed" ? null : unread });
    remembrance.update(handle, node.session);
  }

  /** Finds out what became of an agent that is no longer known, and tells of a crash once. `wasInTurn` counts where it has no transcript. */
  settleLoss(handle: MachineHandle, node: StoredNode, speaker: Speaker, wasInTurn: boolean): Promise<Fate> {
    const key = identityKey(speaker.process);
    const settling =
      this.#settling.get(key) ??
      this.#settle(handle, node, speaker, wasInTurn).finally(() => this.#settling.delete(key));
    this.#settling.set(key, settling);
    return settling;
  }

  #review(handle: MachineHandle, node: StoredNode): void {
    const { marks, states, clock, report } = this.#parts;
    const { state } = states.of(node);
    if (state === "starting" || state === "ending" || state === "unreachable") return;
    const panes = handle.tracker.panesOf(node.session.run);
    const agents = panes.filter(hasAgent);
    const { turn, cut } = marks.of(node.id);
    const successor = cut && agents.find(({ pane }) => panes.length === 1 || pane.slot === cut.speaker.slot);
    if (cut && successor && !isSpeaker(successor.running, cut.speaker)) marks.set(node.id, { cut: null });

    const own = turn && agents.find(({ running }) => isSpeaker(running, turn.speaker));
    if (turn && !own) {
      const wasSeen = this.#witnessed.get(node.id) === identityKey(turn.speaker.process);
      this.settleLoss(handle, node, turn.speaker, wasSeen).catch((error) =>
        report("looking for a crash", error),
      );
      return;
    }
    const goesOn = own && own.running.turn !== "idle";
    if (turn && !goesOn) this.#parts.attention.markFinished(handle, node.session, turn.since);
    const busy = goesOn ? own : agents.find(({ running }) => running.turn === "working");
    const speaker = busy && speakerOf(busy);
    if (speaker) this.#witnessed.set(node.id, identityKey(speaker.process));
    else this.#witnessed.delete(node.id);
    const since = (goesOn && turn?.since) || clock.now();
    marks.set(node.id, speaker ? { turn: { speaker, since }, lastEndAt: null } : { turn: null });
  }

  async #settle(
    handle: MachineHandle,
    { id }: StoredNode,
    speaker: Speaker,
    wasInTurn: boolean,
  ): Promise<Fate> {
    const { layout, marks, states, agents, attention, remembrance, log, clock, isOpen } = this.#parts;
    const isOwn = (other?: { speaker: Speaker } | null) =>
      other && identityKey(other.speaker.process) === identityKey(speaker.process);
    const { cut } = marks.of(id);
    if (cut && isOwn(cut)) return cut.how;
    if ((await stillRunning(handle.machine, [speaker.process])).length > 0) return "alive";
    const [entries] = await Promise.all([
      handle.transcripts.read(speaker).catch(() => null),
      handle.observer.list(),
    ]);
    const promptedAt =
      entries?.findLast(({ kind }) => kind === "prompt")?.at ?? marks.of(id).turn?.since ?? 0;
    const wasQuitByKey = await looksQuit(handle, layout.findNode(id), promptedAt).catch(() => false);
    const node = isOpen() && layout.findNode(id);
    if (!node) return "ended";

    const listed = states.sessionOf(node);
    const ending = entries?.length ? endingOf(entries) : wasInTurn ? null : "unknown";
    const wasQuit = (ending === "interruption" && !wasInTurn) || wasQuitByKey;
    const fate =
      ending === "end" ? "finished" : node.sleep || wasQuit || ending === "unknown" ? "ended" : "crashed";
    const { turn } = marks.of(id);
    if (fate === "finished" && turn && isOwn(turn)) this.finished(node, turn.since);
    marks.set(id, {
      turn: isOwn(turn) ? null : turn,
      ...(fate !== "finished" && { cut: { how: fate, speaker, at: clock.now() } }),
    });
    this.#review(handle, node);
    remembrance.update(handle, node.session);
    if (fate !== "crashed") return fate;
    attention.mark(node.session, listed, "crashed");
    const by = agents.labelOf(speaker.agent);
    log.add({
      ...node.session,
      action: "crash",
      title: node.title,
      by,
      reason: "It died in the middle of a turn.",
      bytes: null,
    });
    return fate;
  }
}
