import { setTimeout as delay } from "node:timers/promises";
import { LIMITS } from "../../protocol/limits.ts";
import type { Pty } from "../machine/machine.ts";

/** What tmux surely reads of a terminal while it answers one command. It is all that a Mac's pty holds. */
const READ_PER_ANSWER = 1024;
const ASK_AGAIN = { atOnceBelow: 16 * READ_PER_ANSWER, afterMs: 250 };
/** Keeping an input costs about as much as this many characters, however short it is. */
const OVERHEAD_LENGTH = 100;

type Input = { data: string; typed: boolean; settled: Promise<void>; settle(): void };

export type Line = {
  write: Pty["write"];
  /** Called before an input is written, and again after the promise that it may return. */
  prepare(data: string): Promise<unknown> | null;
  /** Whether tmux has no keys left to read. It rejects if tmux does not answer. */
  isQuiet(): Promise<boolean>;
};

/** One viewer's input on its way into tmux: in order, and with nothing typed behind something that was lost. */
export class InputQueue {
  readonly #onGap: () => void;
  readonly #held: Input[] = [];
  /** Given to the pty, and not known to have arrived. */
  readonly #written = new Set<Input>();
  #length = 0;
  #line: Line | null = null;
  #preparing = false;
  #hasTurn = true;
  #afterGap = false;
  #closed = false;
  /** Typed bytes that have reached the machine, and may still lie in the terminal. A detach would discard them. */
  #unread = 0;
  #asking: Promise<void> | null = null;

  constructor(onGap: () => void) {
    this.#onGap = onGap;
  }

  /** A writer that can wait should, until its last write has settled. */
  get isCrowded(): boolean {
    return this.#length > LIMITS.heldInputLength / 2;
  }

  get hasKeysUnderWay(): boolean {
    return this.#unsettledKeys().length > 0;
  }

  /** Settles when the input has arrived, or after the gap that it fell into was reported. */
  write(data: string, typed: boolean): Promise<void> {
    const length = data.length + OVERHEAD_LENGTH;
    const fits = !this.#closed && this.#length + length <= LIMITS.heldInputLength;
    if (typed && !fits) this.#halt();
    if (!fits || (typed && this.#afterGap)) return Promise.resolve();

    let settle = () => {};
    const settled = new Promise<void>((resolve) => {
      settle = resolve;
    }).then(() => {
      this.#length -= length;
    });
    this.#length += length;
    this.#held.push({ data, typed, settled, settle });
    this.#pump();
    return settled;
  }

  connect(line: Line): void {
    this.#line = line;
    this.#pump();
  }

  /** Keys wait for what an earlier view still has to deliver. `whole` tells whether it did. */
  async follow(whole: Promise<boolean>): Promise<void> {
    this.#hasTurn = false;
    if (!(await whole)) this.#lose();
    this.#hasTurn = true;
    this.#pump();
  }

  /** The way to tmux broke, and with it whatever was on it. */
  interrupt(): void {
    if ([...this.#written].some(({ typed }) => typed)) this.#lose();
  }

  /** The user knows of the gap. */
  resume(): void {
    this.#afterGap = false;
  }

  /** Settles when tmux has read all that was typed so far, or that is lost. Null if there is nothing to wait for. */
  delivery(): Promise<void> | null {
    const waiting = this.#unsettledKeys().map(({ settled }) => settled);
    if (waiting.length === 0 && this.#unread === 0) return null;
    return Promise.all(waiting).then(() => this.#untilRead());
  }

  close(): void {
    this.#closed = true;
    if (this.hasKeysUnderWay) this.#halt();
    this.#dropAll();
  }

  #unsettledKeys(): Input[] {
    return [...this.#written, ...this.#held].filter(({ typed }) => typed);
  }

  #pump(): void {
    while (this.#line && !this.#preparing) {
      // The terminal's replies wait for no other view, since tmux takes a late one for keys.
      const index = this.#held.findIndex(({ typed }) => this.#hasTurn || !typed);
      const input = this.#held[index];
      if (!input) return;
      const preparation = this.#line.prepare(input.data);
      if (preparation) {
        this.#preparing = true;
        const goOn = () => {
          this.#preparing = false;
          this.#pump();
        };
        preparation.then(goOn, goOn);
      } else {
        this.#held.splice(index, 1);
        void this.#deliver(input, this.#line);
      }
    }
  }

  async #deliver(input: Input, line: Line): Promise<void> {
    this.#written.add(input);
    const arrived = await line.write(input.data);
    if (input.typed && this.#written.has(input)) {
      if (!arrived) return this.#lose();
      const bytes = Buffer.byteLength(input.data);
      this.#unread += bytes;
      // tmux reads a key at once, but most of a paste may still wait in sshd, which a broken link empties.
      if (bytes > READ_PER_ANSWER) await this.#untilRead();
    }
    this.#written.delete(input);
    input.settle();
  }

  async #untilRead(): Promise<void> {
    while (this.#line && this.#unread > 0) {
      this.#asking ??= this.#ask(this.#line).finally(() => {
        this.#asking = null;
      });
      await this.#asking;
    }
  }

  async #ask(line: Line): Promise<void> {
    const before = this.#unread;
    const read = await line.isQuiet().then(
      (quiet) => (quiet ? before : Math.min(before, READ_PER_ANSWER)),
      () => 0,
    );
    this.#unread = Math.max(0, this.#unread - read);
    if (read === 0 || this.#unread >= ASK_AGAIN.atOnceBelow) await delay(ASK_AGAIN.afterMs);
  }

  #lose(): void {
    this.#halt();
    this.#dropAll();
  }

  #halt(): void {
    if (!this.#afterGap) this.#onGap();
    this.#afterGap = true;
  }

  #dropAll(): void {
    for (const { settle } of [...this.#written, ...this.#held.splice(0)]) settle();
    this.#written.clear();
    this.#unread = 0;
  }
}
