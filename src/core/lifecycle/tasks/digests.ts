import { setTimeout as delay } from "node:timers/promises";
import PQueue from "p-queue";
import { gistOf } from "../../accounting/gist.ts";
import {
  type Entry,
  endingOf,
  lastReplyIn,
  lastTurnIn,
  whyUnanswered,
} from "../../agents/transcripts/entries.ts";
import type { Summary } from "../../agents/transcripts/summary.ts";
import { isReachable } from "../../machine/link.ts";
import { hasAgent } from "../../sessions/followed-panes.ts";
import type { MachineHandle } from "../../sessions/handle.ts";
import { readQuestion } from "../../sessions/question.ts";
import { speakerOf } from "../../sessions/transcripts.ts";
import { resumptionsOf, type StoredNode } from "../../store/layout.ts";
import type { Speaker } from "../../store/resumption.ts";
import type { Store } from "../../store/store.ts";
import { KeyedQueue } from "../../support/queues.ts";
import type { TmuxSession } from "../../tmux/session.ts";
import type { TurnEnds } from "../turn-ends.ts";
import { noteCheckouts, readChanges } from "./changes.ts";
import { setTask, type TitleParts } from "./titles.ts";

type Parts = TitleParts &
  Pick<Store, "summaries" | "log" | "isWritable" | "isOpen"> & {
    turnEnds: TurnEnds;
    report(task: string, error: unknown): void;
  };

type Subject = Pick<Speaker, "agent" | "place" | "conversation"> & Partial<Speaker>;

/** A node that is to be read, with every conversation that it has had since the last time. */
type Due = { projectId: string; subjects: Subject[] };

/** An agent says that it is idle a moment before its reply is on disk, and tmux tells whole seconds. */
const SETTLE_MS = 1000;
const READS_AT_ONCE = 4;
const PATIENCE_MS = 5000;

/** The one in front comes first. */
function subjectsOf({ tracker }: MachineHandle, node: StoredNode): Subject[] {
  const running = tracker.panesOf(node.session.run).filter(hasAgent);
  const stored = resumptionsOf(node).map((resumption) => ({ ...resumption, place: resumption }));
  return distinct([...running.flatMap((located) => speakerOf(located) ?? []), ...stored]);
}

const distinct = (subjects: Subject[]) =>
  subjects.filter(
    ({ conversation }, index) =>
      conversation && subjects.findIndex((each) => each.conversation === conversation) === index,
  );

/**
 * Keeps what lists show of each node: its task, tokens, branch, the size of its changes, and its question or last reply.
 * They are read when its turn changes, and never on a timer.
 */
export class Digests {
  readonly #parts: Parts;
  readonly #due = new Map<string, Due>();
  readonly #oneEach = new KeyedQueue();
  /** By followed machine: the nodes that have been read since its link came up. */
  readonly #caughtUp = new Map<MachineHandle, Set<string>>();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** For a resident supervisor, which also catches up on what happened without it. */
  follow(handle: MachineHandle): void {
    const { layout, marks, isOpen, report } = this.#parts;
    const { machine, tracker, observer } = handle;
    const [reads, diffs] = [new PQueue({ concurrency: 1 }), new PQueue({ concurrency: 1 })];
    const awaitingDiff = new Set<string>();

    const measure = (nodeId: string) => {
      if (awaitingDiff.has(nodeId)) return;
      awaitingDiff.add(nodeId);
      void diffs.add(() => {
        awaitingDiff.delete(nodeId);
        return this.#measure(handle, nodeId);
      });
    };
    const schedule = (node: StoredNode | null) => {
      if (!node) return;
      const waiting = this.#due.get(node.id);
      const subjects = distinct([...subjectsOf(handle, node), ...(waiting?.subjects ?? [])]);
      this.#due.set(node.id, { projectId: node.projectId, subjects });
      if (waiting) return;
      const work = async () => {
        if (this.#due.has(node.id))
          await this.#read(handle, node.id).catch(
            (error) => isReachable(machine) && report("reading a transcript", error),
          );
        measure(node.id);
      };
      setTimeout(() => void reads.add(work), SETTLE_MS).unref();
    };

    // Waking and falling asleep change nothing that is shown.
    const turns = new Map<string, string>();
    const review = ({ socket, run }: TmuxSession) => {
      const node = isOpen() ? layout.nodeOf({ machine: machine.id, socket, run }) : null;
      if (!node) return;
      const { turn = "unknown", conversation = null } = tracker.agentOf(run) ?? {};
      const [before = "", now] = [turns.get(node.id), `${turn} ${conversation}`];
      if (turn === "unknown" && !/^(working|needs-you)/.test(before)) return;
      turns.set(node.id, now);
      const hasBegun = turn === "working" && before === `idle ${conversation}` && marks.of(node.id).task;
      if (now !== before && !hasBegun) schedule(node);
    };
    for (const source of [tracker.changed, tracker.vacated]) source.listen(review);
    // A turn can be too short to be seen, and one question can follow another.
    tracker.turned.listen(
      ({ session, to }) =>
        to !== "working" &&
        to !== "unknown" &&
        isOpen() &&
        schedule(layout.nodeOf({ ...session, machine: machine.id })),
    );
    this.#parts.turnEnds.ended.listen((node) => node.session.machine === machine.id && schedule(node));
    this.#parts.log.added.listen(({ action, name }) => {
      if (action === "allow" || action === "deny")
        schedule(layout.nodesOn(machine.id).find(({ session }) => session.name === name) ?? null);
    });

    let isBehind = true;
    this.#caughtUp.set(handle, new Set());
    machine.link.changed.listen(() => {
      if (isReachable(machine)) return;
      isBehind = true;
      this.#caughtUp.set(handle, new Set());
    });
    observer.listed.listen(() => {
      if (!isBehind || !isOpen() || !observer.listings?.[machine.socket].ok) return;
      isBehind = false;
      for (const node of this.#stale(handle)) if (node.resumption) schedule(node);
    });
  }

  /** For a command's answer. What takes too long is left to go on, and what fails stays as it was last read. */
  async catchUp(handle: MachineHandle): Promise<string[]> {
    if (!this.#parts.isWritable) return [];
    const stale = this.#stale(handle);
    const reads = new PQueue({ concurrency: READS_AT_ONCE });
    const all = Promise.all([
      // Without git there is no branch to tell.
      noteCheckouts(this.#parts, handle, stale).catch(() => {}),
      reads.addAll(
        stale.map(
          ({ id }) =>
            () =>
              this.#read(handle, id, "without its question").catch((error) => error),
        ),
      ),
    ]);
    const done = await Promise.race([all, delay(PATIENCE_MS, null, { ref: false })]);
    if (!done) return ["Some transcripts are still being read, so tasks and tokens may be behind."];
    const [failure] = done[1].filter((outcome) => outcome instanceof Error);
    return failure
      ? [`A transcript could not be read, so its task and tokens may be behind. ${failure.message}`]
      : [];
  }

  /** Once what is due of that node has been read, or has failed. */
  async settled(handle: MachineHandle, nodeId: string): Promise<void> {
    await (this.#due.has(nodeId)
      ? this.#read(handle, nodeId).catch(() => {})
      : this.#oneEach.run(nodeId, async () => {}));
  }

  /** Reads a node's transcripts now, and its screen if it asks something. */
  #read(handle: MachineHandle, nodeId: string, how?: "without its question"): Promise<void> {
    const { layout, marks, isOpen } = this.#parts;
    return this.#oneEach.run(nodeId, async () => {
      const due = this.#due.get(nodeId);
      if (!how) this.#due.delete(nodeId);
      if (!isOpen()) return;
      const [node, readAt] = [layout.findNode(nodeId), Date.now()];
      const subjects = distinct([...(node ? subjectsOf(handle, node) : []), ...(due?.subjects ?? [])]);
      const owner = { nodeId, projectId: node?.projectId ?? due?.projectId ?? "" };
      const [[summary], said] = await Promise.all([
        Promise.all(subjects.map((subject) => this.#summarise(handle, subject, owner))),
        node && this.#lastWords(handle, node, subjects[0] ?? null, !how),
      ]);
      if (!isOpen() || !layout.findNode(nodeId)) return;
      marks.set(nodeId, { ...said?.words, readAt });
      if (said) this.#noteEnd(handle, nodeId, said.entries);
      const task = summary?.title ?? summary?.firstPrompt;
      if (task) setTask(this.#parts, handle, nodeId, task);
    });
  }

  /** A turn that began and ended while we were away is known only from its transcript. */
  #noteEnd(handle: MachineHandle, nodeId: string, entries: Entry[]): void {
    const { layout, marks, turnEnds } = this.#parts;
    const caughtUp = this.#caughtUp.get(handle);
    const wasAway = !caughtUp?.has(nodeId);
    caughtUp?.add(nodeId);
    const { turn, lastEndAt } = marks.of(nodeId);
    if (turn || (!caughtUp && lastEndAt === null)) return;
    const endAt = entries.findLast(({ kind }) => kind === "end")?.at ?? 0;
    if (wasAway && lastEndAt !== null && endAt > lastEndAt && endingOf(entries) === "end")
      turnEnds.finished(layout.node(nodeId), Number.NEGATIVE_INFINITY);
    marks.set(nodeId, { lastEndAt: Math.max(endAt, lastEndAt ?? 0) });
  }

  /** Those that have shown something, or gone to sleep, since they were read. */
  #stale({ machine }: MachineHandle): StoredNode[] {
    const { layout, marks, states } = this.#parts;
    return layout.nodesOn(machine.id).filter((node) => {
      const { readAt } = marks.of(node.id);
      return !readAt || (states.sessionOf(node)?.lastOutputAt ?? node.sleep?.at ?? 0) + SETTLE_MS > readAt;
    });
  }

  async #summarise(
    { transcripts }: MachineHandle,
    subject: Subject,
    owner: { nodeId: string; projectId: string },
  ) {
    const { summaries, isOpen } = this.#parts;
    const conversation = subject.conversation ?? "";
    const read = await transcripts.summarise(subject, summaries.of<Summary>(conversation));
    const summary = read && { ...read, title: gistOf(read.title), firstPrompt: gistOf(read.firstPrompt) };
    if (summary && isOpen()) summaries.save(conversation, owner, summary);
    return summary;
  }

  async #lastWords(handle: MachineHandle, node: StoredNode, subject: Subject | null, withQuestion: boolean) {
    const agents = handle.tracker.panesOf(node.session.run).filter(hasAgent);
    const asker = agents.find(({ running }) => running.turn === "needs-you");
    const [entries, question] = await Promise.all([
      handle.transcripts.read(subject),
      asker && withQuestion ? readQuestion(handle, asker).catch(() => null) : null,
    ]);
    const turn = lastTurnIn(entries ?? []);
    const reply = lastReplyIn(turn) ?? (endingOf(turn) && whyUnanswered(turn));
    const words = {
      ...(entries && { reply: gistOf(reply) }),
      ...((withQuestion || !asker) && { asks: gistOf(question?.subject ?? question?.text) }),
    };
    return { words, entries: entries ?? [] };
  }

  async #measure(handle: MachineHandle, nodeId: string): Promise<void> {
    const { layout, marks, isOpen } = this.#parts;
    const node = isOpen() && layout.findNode(nodeId);
    if (!node || !isReachable(handle.machine)) return;
    try {
      // The terminal may be much older than its first task.
      if (!marks.of(nodeId).task && handle.tracker.agentOf(node.session.run)?.isFresh)
        marks.set(nodeId, { checkout: null });
      const [checkout] = await noteCheckouts(this.#parts, handle, [node]);
      if (checkout) await readChanges(this.#parts, handle, node, checkout);
    } catch {
      // The lists then show no size. The view of its changes gives the cause.
      if (isOpen() && layout.findNode(nodeId)) marks.set(nodeId, { changes: null });
    }
  }
}
