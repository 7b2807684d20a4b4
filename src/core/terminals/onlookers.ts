import { setTimeout as delay } from "node:timers/promises";
import type { RunId, SessionRef, Socket } from "../../protocol/names.ts";
import { isReachable } from "../machine/link.ts";
import type { TerminalSize } from "../machine/machine.ts";
import { readScreens } from "../machine/tmux/screens.ts";
import type { Fleet, MachineHandle } from "../sessions/handle.ts";
import { isRunning } from "../tmux/session.ts";
import { drawStill, LIST_SHOWN_WINDOWS, parseShownWindows, type ShownWindow } from "../tmux/still.ts";
import type { ViewerSink } from "./viewer.ts";

const BETWEEN_MS = { busy: 100, calm: 500 };
/** tmux notes output to the second, so more can follow without its listing changing. */
const STIRRED_MS = 1200;
const CLEAR = "\x1b[m\x1b[2J";

type Picture = TerminalSize & { arrangement: string; drawing: string };

export type OnlookerSink = Pick<ViewerSink, "output" | "closed"> & { sized(size: TerminalSize): void };

/** It is sent the newest picture once it has shown the one before, so nothing ever waits for it. */
export class Onlooker {
  readonly sink: OnlookerSink;
  #newest: Picture | null = null;
  #sent: Picture | null = null;
  #unshown = 0;

  constructor(sink: OnlookerSink) {
    this.sink = sink;
  }

  show(picture: Picture | null): void {
    this.#newest = picture;
    const before = this.#sent;
    const isRearranged = picture?.arrangement !== before?.arrangement;
    if (!picture || this.#unshown > 0 || (!isRearranged && picture.drawing === before?.drawing)) return;
    if (isRearranged) this.sink.sized({ cols: picture.cols, rows: picture.rows });
    const data = (isRearranged ? CLEAR : "") + picture.drawing;
    [this.#sent, this.#unshown] = [picture, data.length];
    this.sink.output(data);
  }

  acknowledge(length: number): void {
    this.#unshown = Math.max(0, this.#unshown - length);
    this.show(this.#newest);
  }
}

type Subject = {
  ref: SessionRef;
  onlookers: Set<Onlooker>;
  picture: Picture | null;
  listed: string;
  stirredAt: number;
  takenAt: number;
};

/**
 * Shows sessions to those who may only watch. No tmux client is attached for them, since even a read-only one counts
 * as activity, keeps a session from sleep, and is sent what the owner copies. One listing serves all on a socket.
 */
export class Onlookers {
  readonly #machines: Fleet;
  readonly #subjects = new Map<RunId, Subject>();
  readonly #followed = new Set<string>();

  constructor(machines: Fleet) {
    this.#machines = machines;
  }

  /** Returns what stops it. */
  add(ref: SessionRef, onlooker: Onlooker): () => void {
    const handle = this.#machines.get(ref.machine);
    if (!isRunning(handle.observer.sessionOf(ref))) throw new Error("Its session is not running.");
    const subject = this.#subjects.get(ref.run) ?? {
      ref,
      onlookers: new Set(),
      picture: null,
      listed: "",
      stirredAt: 0,
      takenAt: 0,
    };
    this.#subjects.set(ref.run, subject);
    subject.onlookers.add(onlooker);
    onlooker.show(subject.picture);
    void this.#follow(handle, ref.socket);
    return () => {
      if (subject.onlookers.delete(onlooker) && subject.onlookers.size === 0) this.#subjects.delete(ref.run);
    };
  }

  async #follow(handle: MachineHandle, socket: Socket): Promise<void> {
    const key = `${socket} ${handle.machine.id}`;
    if (this.#followed.has(key)) return;
    this.#followed.add(key);
    const own = () =>
      [...this.#subjects.values()].filter(
        ({ ref }) => ref.machine === handle.machine.id && ref.socket === socket,
      );
    for (let subjects = own(); subjects.length > 0; subjects = own()) {
      const began = performance.now();
      const isBusy = await this.#look(handle, socket, subjects).catch(async () => {
        if (isReachable(handle.machine)) await handle.observer.list().catch(() => {});
        for (const subject of subjects) this.#close(handle, subject);
        return false;
      });
      await delay(Math.max(BETWEEN_MS[isBusy ? "busy" : "calm"], performance.now() - began), null, {
        ref: false,
      });
    }
    this.#followed.delete(key);
  }

  /** True if any of them may have changed. */
  async #look(handle: MachineHandle, socket: Socket, subjects: Subject[]): Promise<boolean> {
    const { machine, tmux, observer } = handle;
    if (!isReachable(machine)) throw new Error("The link is down.");
    const windows = parseShownWindows(await tmux.run(socket, [LIST_SHOWN_WINDOWS]));
    const stirred: [Subject, ShownWindow][] = [];
    for (const subject of subjects) {
      const session = observer.sessionOf(subject.ref);
      const window = isRunning(session) && windows.get(`${session?.serverPid} ${session?.id}`);
      if (!window) {
        await observer.list();
        this.#close(handle, subject);
        continue;
      }
      const listed = JSON.stringify(window);
      if (listed !== subject.listed) Object.assign(subject, { listed, stirredAt: performance.now() });
      if (subject.takenAt - subject.stirredAt < STIRRED_MS) stirred.push([subject, window]);
    }

    const takenAt = performance.now();
    const screens = await readScreens(
      machine,
      socket,
      stirred.flatMap(([, { panes }]) => panes.map(({ id }) => id)),
    );
    for (const [subject, { cols, rows, panes }] of stirred) {
      const own = screens.splice(0, panes.length);
      if (own.includes(null)) continue;
      const drawing = drawStill(
        panes.map((pane, index) => ({ ...pane, lines: own[index]?.split("\n") ?? [] })),
        rows,
      );
      const arrangement = [
        cols,
        rows,
        ...panes.flatMap(({ left, top, width, height }) => [left, top, width, height]),
      ].join();
      subject.takenAt = takenAt;
      subject.picture = { cols, rows, arrangement, drawing };
      for (const onlooker of subject.onlookers) onlooker.show(subject.picture);
    }
    return stirred.length > 0;
  }

  #close({ observer }: MachineHandle, subject: Subject): void {
    const { ref, onlookers } = subject;
    if (this.#subjects.get(ref.run) === subject) this.#subjects.delete(ref.run);
    const isGone = observer.listings?.[ref.socket].ok && !isRunning(observer.sessionOf(ref));
    const told = [...onlookers];
    onlookers.clear();
    for (const { sink } of told) sink.closed(isGone ? "gone" : "failed");
  }
}
