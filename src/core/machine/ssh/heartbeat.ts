import { Announcer } from "../../support/announcer.ts";

/** An echo that is so much later than the fastest has waited in a queue. */
const LATE_MS = 200;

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
  #hasStopped = false;

  constructor(send: (line: string) => void) {
    this.#send = send;
  }

  /** One of the connection's channels has delivered something. */
  hear(): void {
    this.silentSeconds = 0;
    this.#heard.announce();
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

  /** Whether an echo is late. If none is awaited it asks for one, so that a later call can tell. */
  isCongested(): boolean {
    const [oldest] = this.#sentAt;
    if (oldest === undefined) this.ping();
    return oldest !== undefined && performance.now() - oldest > this.#fastestMs + LATE_MS;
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
