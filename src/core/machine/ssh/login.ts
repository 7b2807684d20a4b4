import { stripVTControlCharacters } from "node:util";
import { formatDuration } from "../../../protocol/format.ts";
import { reasonOf } from "../../../protocol/reply.ts";
import { type Ask, Askpass } from "./askpass.ts";

/** Trying again unasked will not help, and may get the user locked out. */
export class Refused extends Error {}

export type LoginOptions = {
  /** A private folder, for the control socket and for ssh's questions. */
  folder: string;
  ask: Ask;
  /** Whether anybody would see a notice. */
  isAttended(): boolean;
};

/** `before` is what earlier logins printed. A line that comes again is a banner, and asks nothing. */
export type Printing = { before: ReadonlySet<string>; now: Set<string> };

const LOGIN_TIMEOUT_MS = 30_000;
export const ANSWER_TIMEOUT_MS = 300_000;
/** Most text is a banner, which a login passes at once. What it stops at is meant for the user. */
const SHOW_AFTER_MS = { address: 2000, other: 5000 };
const KEPT_LENGTH = 4000;
const ADDRESS = /https?:\/\//;
const REFUSAL =
  /Permission denied|Host key verification failed|Too many authentication|Bad (configuration|owner)/;

export const isRefusal = (reason: string): boolean => REFUSAL.test(reason);

/** What passes between one ssh and the user until it has logged in. */
export class Login {
  readonly askpass: Askpass;
  readonly #label: string;
  readonly #printing: Printing;
  readonly #options: LoginOptions;
  readonly #fail: (reason: string) => void;
  /** Since the last question. */
  #printed = "";
  /** What of that is no known banner. */
  #news = "";
  #waitsForUser = false;
  #deadline: NodeJS.Timeout | undefined;
  #noticeTimer: NodeJS.Timeout | undefined;
  #notice = new AbortController();
  #isOver = false;

  constructor(label: string, options: LoginOptions, printing: Printing, fail: (reason: string) => void) {
    this.#label = label;
    this.#printing = printing;
    this.#options = options;
    this.#fail = (reason) => this.#isOver || fail(reason);
    // Such as the choices that a question is about.
    this.askpass = new Askpass(options.folder, ({ kind, prompt }, signal) =>
      options.ask({ kind, prompt: `${this.#takePrinted()}\n${prompt}`.trim() }, signal),
    );
    this.#awaitMachine();
  }

  /** A line of ssh's standard error, or of what the other machine prints before our command. True for a question. */
  read(line: string): boolean {
    const answered = this.askpass.take(line);
    if (answered) this.#awaitAnswer(answered);
    else if (!this.#isOver && line.trim() && !line.startsWith("Warning: Permanently added")) this.#note(line);
    return answered !== null;
  }

  failure(reason: string): Error {
    return this.#waitsForUser || isRefusal(reason) ? new Refused(reason) : new Error(reason);
  }

  end(): void {
    this.#isOver = true;
    clearTimeout(this.#deadline);
    this.#takePrinted();
    this.askpass.close();
  }

  #note(line: string): void {
    const plain = stripVTControlCharacters(line).replace(/\p{Cc}/gu, " ");
    this.#printed = `${this.#printed}\n${plain}`.slice(-KEPT_LENGTH);
    this.#printing.now.add(plain);
    if (this.#printing.before.has(plain)) return;
    this.#news += plain;
    if (ADDRESS.test(plain)) {
      clearTimeout(this.#noticeTimer);
      this.#noticeTimer = setTimeout(() => this.#show(), SHOW_AFTER_MS.address);
    } else this.#noticeTimer ??= setTimeout(() => this.#show(), SHOW_AFTER_MS.other);
  }

  #show(): void {
    this.#withdrawNotice();
    const { signal } = this.#notice;
    this.#options.ask({ kind: "notice", prompt: this.#printed.trim() }, signal).catch((error) => {
      if (signal.aborted) return;
      this.#waitsForUser = true;
      this.#fail(reasonOf(error));
    });
  }

  #withdrawNotice(): void {
    clearTimeout(this.#noticeTimer);
    this.#noticeTimer = undefined;
    this.#notice.abort();
    this.#notice = new AbortController();
  }

  #takePrinted(): string {
    const printed = this.#printed;
    [this.#printed, this.#news] = ["", ""];
    this.#withdrawNotice();
    return printed;
  }

  #awaitMachine(): void {
    this.#waitsForUser = false;
    const giveUp = (waitedMs: number) => {
      const said = this.#printed.trim().replace(/\s+/g, " ").slice(-500);
      // Each try makes a new address, and may open a browser.
      this.#waitsForUser = this.#printing.before.size > 0 && ADDRESS.test(this.#news);
      this.#fail(
        `${this.#label} did not answer within ${formatDuration(waitedMs)}.${said && ` It said: ${said}`}`,
      );
    };
    this.#after(LOGIN_TIMEOUT_MS, () => {
      if (!this.#news || !this.#options.isAttended()) giveUp(LOGIN_TIMEOUT_MS);
      else this.#after(ANSWER_TIMEOUT_MS - LOGIN_TIMEOUT_MS, () => giveUp(ANSWER_TIMEOUT_MS));
    });
  }

  #awaitAnswer(answered: Promise<void>): void {
    this.#waitsForUser = true;
    this.#after(ANSWER_TIMEOUT_MS, () =>
      this.#fail(
        `The question about ${this.#label} was not answered within ${formatDuration(ANSWER_TIMEOUT_MS)}.`,
      ),
    );
    // Ended, since ssh would take a refusal for an empty password, and try that.
    answered.then(
      () => this.#awaitMachine(),
      (error) => this.#fail(reasonOf(error)),
    );
  }

  #after(ms: number, act: () => void): void {
    clearTimeout(this.#deadline);
    if (!this.#isOver) this.#deadline = setTimeout(act, ms);
  }
}
