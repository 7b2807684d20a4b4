import { Announcer } from "../../support/announcer.ts";

/** An echo that is so much later than the fastest has waited in a queue. */
const LATE_MS = 200;
/** One that is this late has waited for more than a busy machine. */
const QUEUED_MS = 1000;
/** A jump host or a proxy may hold megabytes, which take this long at 1 Mbit/s. */
const LONGEST_DISCARD_SECONDS = 90;

/** The pings of one connection, and what their echoes and its other traffic tell of it. */
export class Heartbeat {
  /** Since anything came. */
  silentSeconds = 0;
  /** An echo came without having waited behind other traffic. */
  readonly keptUp = new Announcer();
  readonly #send: (line: string) => void;
  readonly #heard = new Announcer();
  /** When each ping that has no echo yet was sent. */
  readonly #sentAt: number[] = [];
  #echoes = 0;
  #fastestMs = Number.POSITIVE_INFINITY;
  #discarding = { echoes: 0, seconds: 0 };
  #hasStopped = false;

  constructor(send: (line: string) => void) {
    this.#send = send;
  }

  /** One of the connection's channels has delivered something. */
  hear(): void {
    this.silentSeconds = 0;
    this.#heard.announce();
  }

  /** Once a second. `atLeast` is how long it is to count as silent, whatever was excused. */
  beat(atLeast: number): void {
    const isExcused = this.#discarding.echoes > this.#echoes && this.#discarding.seconds-- > 0;
    if (atLeast > 0) this.#discarding.seconds = 0;
    this.silentSeconds = Math.max(isExcused ? 0 : this.silentSeconds + 1, atLeast);
    this.ping();
  }

  /** A flooding channel was closed. ssh discards what is still on its way to it, so that traffic is not heard. */
  expectDiscards(): void {
    this.ping();
    this.#discarding = { echoes: this.#echoes + this.#sentAt.length, seconds: LONGEST_DISCARD_SECONDS };
  }

  ping(word = ""): void {
    this.#sentAt.push(performance.now());
    this.#send(`${word}\n`);
  }

  takeEchoes(count: number): void {
    this.#echoes += count;
    const sentAt = this.#sentAt.splice(0, count).at(-1);
    if (sentAt !== undefined) {
      const tookMs = performance.now() - sentAt;
      this.#fastestMs = Math.min(this.#fastestMs, tookMs);
      if (tookMs < this.#fastestMs + LATE_MS) this.keptUp.announce();
    }
    this.hear();
  }

  /** By how much an echo is late, or zero. If none is awaited it asks for one, so that a later call can tell. */
  lateMs(): number {
    const [oldest] = this.#sentAt;
    if (oldest === undefined) this.ping();
    const waitedMs = oldest === undefined ? 0 : performance.now() - oldest - this.#fastestMs;
    return waitedMs > LATE_MS ? waitedMs : 0;
  }

  /** True once all that this connection has sent so far is at the other machine. False if it closes first. */
  echo(word?: string): Promise<boolean> {
    this.ping(word);
    const wanted = this.#echoes + this.#sentAt.length;
    return this.#until(() => this.#echoes >= wanted);
  }

  /** Tells a channel that failed by itself from one that went with its connection. */
  answers(withinSilenceMs: number): Promise<boolean> {
    this.ping();
    const before = this.#echoes;
    return this.#until(() => this.#echoes > before, withinSilenceMs);
  }

  /** What is awaited may stand in a queue, so it is overdue only once an echo has come back without a long wait. */
  deadline(ms: number, overdue: () => void): { restart(): void; cancel(): void } {
    let round = 0;
    const timer = setTimeout(async () => {
      const [began, ownRound] = [performance.now(), round];
      const hasEchoed = await this.echo();
      if (round !== ownRound) return;
      if (hasEchoed && performance.now() - began > this.#fastestMs + QUEUED_MS) timer.refresh();
      else overdue();
    }, ms);
    return {
      restart() {
        round++;
        timer.refresh();
      },
      cancel() {
        round++;
        clearTimeout(timer);
      },
    };
  }

  stop(): void {
    this.#hasStopped = true;
    this.#heard.announce();
  }

  #until(holds: () => boolean, withinSilenceMs?: number): Promise<boolean> {
    if (this.#hasStopped) return Promise.resolve(false);
    return new Promise((resolve) => {
      const settle = (answered: boolean) => {
        clearTimeout(timer);
        stopListening();
        resolve(answered);
      };
      const timer = withinSilenceMs === undefined ? undefined : setTimeout(settle, withinSilenceMs, false);
      const stopListening = this.#heard.listen(() => {
        if (this.#hasStopped || holds()) settle(!this.#hasStopped);
        else timer?.refresh();
      });
    });
  }
}
