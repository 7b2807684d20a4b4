import type { LinkState } from "../../../protocol/machines.ts";
import { reasonOf } from "../../../protocol/reply.ts";
import { Announcer } from "../../support/announcer.ts";
import type { Clock } from "../../support/clock.ts";
import type { Link } from "../link.ts";
import type { RelayListener, RelayStream } from "../relay-wire.ts";
import { wentWithMaster } from "./channels.ts";
import { Refused } from "./login.ts";
import { type ChannelKind, Master, type MasterOptions, SHELL_CHANNELS } from "./master.ts";
import { openRelayStream } from "./relay-stream.ts";
import { readConfig } from "./route.ts";

export type LinkOptions = MasterOptions & {
  /** Only to notice that this computer has slept. */
  clock: Clock;
  spawned(pid: number): void;
};

const BLIP_AFTER_SECONDS = 3;
const GRACE_SECONDS = 8;
/** Longer than any call may take. */
const IDLE_SECONDS = 240;
const LONGEST_BACKOFF_SECONDS = 60;
const KEPT_LINES = 200;
const SLEPT_MS = 10_000;
/** A master that drops this soon after its login is replaced at once only so many times in a row. */
const EARLY_DROP = { withinMs: 1000, tolerated: 2 };
/** So long after a refusal, a call is taken for one that was waiting or reacts to it, and not for a new wish. */
const REFUSAL_HOLDS_MS = 3000;

/**
 * The masters to one machine, and whether it can be reached. Time is counted in beats of a second, so a
 * supervisor that was itself held up does not take that for silence.
 */
export class SshLink implements Link {
  readonly changed = new Announcer();
  state: LinkState = "off";
  reason: string | null;
  readonly #options: LinkOptions;
  /** The first carries everything but the terminals that do not fit on it. */
  #masters: Master[] = [];
  readonly #loggingIn = new Set<Master>();
  /** The login of the first master and that of a further one. All who wait share it, and its failure. */
  #attempt: Promise<void> | null = null;
  #adding: Promise<void> | null = null;
  /** The first master, from the loss of a further one until it answers. A drop takes them all, in any order. */
  #doubted: Master | undefined;
  #refusal: { error: Refused; at: number } | null = null;
  /** By earlier logins. */
  #printed = new Set<string>();
  #beat: NodeJS.Timeout | null = null;
  #beatAt = 0;
  #kept = false;
  #onPurpose = false;
  #idleSeconds = 0;
  #lostSeconds = 0;
  #failures = 0;
  #loggedInAt = 0;
  #earlyDrops = 0;
  #retryInSeconds = 0;
  /** Raised on closing, so that a login in hand is not taken up afterwards. */
  #era = 0;

  constructor(options: LinkOptions) {
    this.#options = options;
    this.reason = `${options.route.label} is not connected.`;
  }

  get destination(): string {
    return this.#options.route.destination;
  }

  keep(kept: boolean): void {
    const isNew = kept && !this.#kept;
    this.#kept = kept;
    if (isNew && this.state === "off" && !this.#onPurpose) this.#retry();
  }

  async connect(): Promise<void> {
    this.#onPurpose = false;
    this.#refusal = null;
    if (this.state === "failed") this.#printed = new Set();
    // A try that began before the user asked may have met a network that is back by now.
    const joins = this.state !== "connecting" && this.#attempt !== null;
    await this.main().catch((error) =>
      joins && !(error instanceof Refused) ? this.main() : Promise.reject(error),
    );
  }

  disconnect(): void {
    this.#onPurpose = true;
    this.#close("off", `${this.#options.route.label} was disconnected. Connect to it again to go on.`);
  }

  openRelay(listener: RelayListener): Promise<RelayStream> {
    return openRelayStream(this, listener);
  }

  /** The first master. It waits out a blip, and tries at once if the link is down. */
  async main(): Promise<Master> {
    this.#idleSeconds = 0;
    while (this.state === "blip" && !this.#masters[0]) await this.changed.next();
    if (this.#onPurpose) throw new Error(this.reason ?? "");
    if (this.state !== "up" && this.state !== "blip") {
      this.#throwIfJustRefused();
      await this.#connect();
    }
    const [master] = this.#masters;
    if (!master) throw new Error(this.reason ?? "The connection was lost.");
    return master;
  }

  /** Finds room for a channel, on a further master if need be. The first keeps room for the shells. */
  async takeChannel(channel: { kind: ChannelKind }): Promise<Master> {
    const hasRoom = ({ channels, capacity }: Master, index: number) => {
      const others = [...channels].filter(({ kind }) => kind !== "shell").length;
      const isKeptForShells = index === 0 && channel.kind !== "shell" && others + SHELL_CHANNELS >= capacity;
      return channels.size < capacity && !isKeptForShells;
    };
    for (;;) {
      const first = await this.main();
      if (first === this.#doubted) {
        if (!(await wentWithMaster(first)) && first === this.#doubted) this.#doubted = undefined;
        continue;
      }
      const master = this.#masters.find(hasRoom);
      master?.channels.add(channel);
      if (master) return master;
      this.#throwIfJustRefused();
      this.#adding ??= this.#addMaster().finally(() => {
        this.#adding = null;
      });
      await this.#adding;
    }
  }

  async #addMaster(): Promise<void> {
    const added = await this.#logIn();
    if (this.#masters[0]) this.#masters.push(added);
    else added.close("The connection was lost.");
  }

  #throwIfJustRefused(): void {
    if (this.#refusal && performance.now() - this.#refusal.at < REFUSAL_HOLDS_MS) throw this.#refusal.error;
  }

  #retry(): void {
    this.#connect().catch(() => {});
  }

  #connect(): Promise<void> {
    if (this.#attempt) return this.#attempt;
    const era = this.#era;
    const replace = (master: Master) => {
      // One that was only slow has answered meanwhile.
      if (this.state === "up") return master.close("It was not needed.");
      for (const old of this.#masters.splice(0, Number.POSITIVE_INFINITY, master))
        old.close("The connection hung.");
      this.#failures = 0;
      this.#loggedInAt = performance.now();
      this.#show("up", null);
    };
    const attempt = this.#logIn()
      .then(replace, (error) => {
        if (era === this.#era && this.state !== "up") this.#failed(error);
        throw error;
      })
      .finally(() => {
        if (this.#attempt === attempt) this.#attempt = null;
      });
    this.#attempt = attempt;
    this.#beatAt = this.#options.clock.now();
    this.#beat ??= setInterval(() => this.#onBeat(), 1000).unref();
    if (this.state === "off" || this.state === "failed") this.#show("connecting", null);
    return attempt;
  }

  async #logIn(): Promise<Master> {
    const { route, environment, spawned } = this.#options;
    const era = this.#era;
    const { route: now, overrides } = await readConfig(route.destination, environment);
    if (now.id !== route.id)
      throw new Refused(
        `${route.destination} now leads to ${now.id}, which is not ${route.id}. Change your SSH config back, or forget this machine.`,
      );
    if (era !== this.#era) throw new Error(this.reason ?? "");
    const printing = { before: this.#printed, now: new Set<string>() };
    const master = new Master(this.#options, overrides, printing);
    this.#loggingIn.add(master);
    if (master.pid) spawned(master.pid);
    try {
      await master.ready;
    } catch (error) {
      if (error instanceof Refused) this.#refusal = { error, at: performance.now() };
      throw error;
    } finally {
      this.#loggingIn.delete(master);
      this.#printed = new Set([...printing.before, ...printing.now].slice(-KEPT_LINES));
    }
    master.onClose((reason) => this.#lost(master, reason));
    return master;
  }

  #failed(error: unknown): void {
    if (error instanceof Refused || !this.#kept) this.#close("failed", reasonOf(error));
    else if (this.state !== "blip") this.#backOff(this.#failures++, reasonOf(error));
  }

  /** With jitter, so that machines behind one gateway do not all knock at once. */
  #backOff(failures: number, reason: string): void {
    this.#retryInSeconds = Math.min(LONGEST_BACKOFF_SECONDS, 2 ** failures) * (0.75 + Math.random() / 2);
    this.#show("reconnecting", reason);
  }

  #lost(master: Master, reason: string): void {
    if (master !== this.#masters[0]) {
      if (this.#masters.includes(master)) this.#doubted = this.#masters[0];
      this.#masters = this.#masters.filter((each) => each !== master);
    } else if (!this.#kept) this.#close("off", reason);
    else {
      this.#lostSeconds = master.heartbeat.silentSeconds;
      for (const other of this.#masters.splice(0)) other.close(reason);
      const isEarly = performance.now() - this.#loggedInAt < EARLY_DROP.withinMs;
      this.#earlyDrops = isEarly ? this.#earlyDrops + 1 : 0;
      if (this.#earlyDrops > EARLY_DROP.tolerated) {
        this.#backOff(this.#earlyDrops - EARLY_DROP.tolerated, reason);
        return;
      }
      if (this.state === "up") this.#show("blip", null);
      this.#retry();
    }
  }

  #onBeat(): void {
    const { clock, route } = this.#options;
    const hasSlept = clock.now() - this.#beatAt > SLEPT_MS;
    this.#beatAt = clock.now();
    if (hasSlept) this.#failures = this.#retryInSeconds = 0;

    const [first, ...further] = this.#masters;
    const silence = first ? first.heartbeat.silentSeconds : this.#lostSeconds++;
    for (const master of further) {
      if (silence === 0 && master.heartbeat.silentSeconds >= GRACE_SECONDS)
        master.close("The connection hung.");
    }
    // A connection seldom outlives a sleep, so it gets only a moment to show that it has.
    for (const { heartbeat } of this.#masters) heartbeat.beat(hasSlept ? GRACE_SECONDS - 1 : 0);

    if (this.state === "connecting") return;
    if (!this.#kept && ++this.#idleSeconds > IDLE_SECONDS) {
      this.#close("off", `${route.label} is not connected.`);
    } else if (first && silence === 0) this.#show("up", null);
    else if (this.state !== "reconnecting" && silence >= GRACE_SECONDS) {
      this.#show("reconnecting", `${route.label} has stopped answering.`);
      this.#retry();
    } else if (this.state === "up" && silence >= BLIP_AFTER_SECONDS && silence < GRACE_SECONDS - 1)
      this.#show("blip", null);
    else if (
      (this.state === "blip" && !first) ||
      (this.state === "reconnecting" && --this.#retryInSeconds <= 0)
    )
      this.#retry();
  }

  #close(state: LinkState, reason: string): void {
    this.#era++;
    this.#attempt = null;
    clearInterval(this.#beat ?? undefined);
    this.#beat = null;
    for (const master of [...this.#masters.splice(0), ...this.#loggingIn]) master.close(reason);
    this.#show(state, reason);
  }

  #show(state: LinkState, reason: string | null): void {
    if (state === this.state && reason === this.reason) return;
    this.state = state;
    this.reason = reason;
    this.changed.announce();
  }
}
