import { existsSync } from "node:fs";
import type { Server } from "node:net";
import type { Channel } from "../../protocol/channel.ts";
import { markDoubtedRuns } from "../lifecycle/left-elsewhere.ts";
import { reclaimSessions } from "../lifecycle/reclaim.ts";
import { recover } from "../lifecycle/recovery.ts";
import { type Lock, tryLock } from "../store/lock.ts";
import { isStillOurs, prepareSocket } from "../store/profile.ts";
import { assertMayWrite, whyUnwritable } from "../store/profile-files.ts";
import type { Access } from "../store/store.ts";
import { summaryOf, writeSummary } from "../store/summary.ts";
import { Connection } from "./connection.ts";
import { type Core, type CoreOptions, createCore } from "./core.ts";
import { type Dispatch, loadDispatcher } from "./dispatcher.ts";
import { followMachine } from "./follow.ts";
import { Publisher } from "./publisher.ts";
import { Scheduler } from "./scheduler.ts";
import { saveActivity, startTimers } from "./timers.ts";
import { listenOnSocket } from "./transports/unix-socket.ts";

const CHECK_MS = 5000;
const BACKUP_MS = 2000;

/** The one entry point to the core, for the desktop app, `serve` and a lone command alike. */
export class Supervisor {
  readonly core: Core;
  readonly #dispatch: Dispatch;
  readonly #lock: Lock | null;
  readonly #publisher: Publisher;
  readonly #scheduler: Scheduler;
  readonly #connections = new Set<Connection>();
  #server: Server | null = null;
  #logStop = () => {};

  /** Null if another process holds the profile's lock. */
  static async start(options: CoreOptions): Promise<Supervisor | null> {
    const { profile, role } = options;
    const dispatch = await loadDispatcher();
    if (role === "read-only") return new Supervisor(dispatch, "read", options);

    let lock: Lock | null;
    try {
      assertMayWrite(profile);
      lock = tryLock(profile.lock);
    } catch (error) {
      const obstacle = whyUnwritable(profile);
      if (!obstacle || role === "resident") throw obstacle ? new Error(obstacle) : error;
      return new Supervisor(dispatch, "copy", options);
    }
    if (!lock) return null;
    let supervisor: Supervisor | undefined;
    try {
      if (!isStillOurs(profile))
        throw new Error("Another machine has just taken this profile over, and nothing was done. Try again.");
      supervisor = new Supervisor(dispatch, lock, options);
      await supervisor.#begin();
      return supervisor;
    } catch (error) {
      if (supervisor) supervisor.stop();
      else lock.release();
      throw error;
    }
  }

  private constructor(dispatch: Dispatch, lock: Lock | Exclude<Access, "write">, options: CoreOptions) {
    this.#dispatch = dispatch;
    this.#lock = typeof lock === "string" ? null : lock;
    this.core = createCore(options, typeof lock === "string" ? lock : "write", Supervisor.start);
    this.core.machines.onEach((handle) => followMachine(this.core, handle));
    this.#publisher = new Publisher(this.core);
    this.#scheduler = new Scheduler(this.core.clock, this.core.report);
  }

  get hasStopped(): boolean {
    return !this.core.isOpen();
  }

  /** `isOwn`: its client is in this process, and so needs no heartbeat to show that it lives. */
  accept(channel: Channel, isOwn = false): void {
    const connection = new Connection(channel, this.core, this.#dispatch, this.#publisher, isOwn);
    this.#connections.add(connection);
    connection.serve(() => this.#connections.delete(connection));
  }

  /** Stores what it has seen, brings the backups up to date, and stops. */
  async finish(): Promise<void> {
    const { remembrance, keepsakes, machines, backups, isWritable } = this.core;
    if (!this.hasStopped && isWritable) {
      await this.core.turnEnds.settled();
      await remembrance.settled();
      // What fails here is tried again by the next supervisor. On a full disk the command has said so itself.
      for (const { machine } of machines.all())
        if (machine.link.state === "up") await keepsakes.dropUnused(machine).catch(() => {});
      if (!this.hasStopped) await backups.catchUp().catch(() => {});
    }
    await this.core.index.close();
    this.stop();
  }

  /** Detaches, and ends no session. An ending in hand is in the ledger, for the next supervisor. */
  stop(): void {
    if (this.hasStopped) return;
    this.#scheduler.stop();
    this.core.notifier.stop();
    void this.core.index.close();
    this.#server?.close();
    for (const connection of this.#connections) connection.close();
    this.core.terminals.dispose();
    this.core.forwards.dispose();
    this.core.relays.dispose();
    this.core.machines.dispose();
    if (this.core.isWritable) this.#saveLast();
    this.#logStop();
    this.core.close();
    this.#lock?.release();
  }

  #saveLast(): void {
    const { backups, report } = this.core;
    try {
      saveActivity(this.core);
    } catch (error) {
      report("saving the idle clocks", error);
    }
    try {
      backups.saveLast();
    } catch (error) {
      report("the last backup", error);
    }
  }

  async #listen(): Promise<void> {
    this.#server?.close();
    this.#server = await listenOnSocket(prepareSocket(this.core.profile), (channel) => {
      // Containers that share a folder can reach each other's sockets, so the caller may be the new owner.
      this.#stopIfLost();
      if (this.hasStopped) channel.close();
      else this.accept(channel);
    });
  }

  /** Its windows connect again, and are led to the profile that this machine has now, restored if need be. */
  #stopIfLost(): void {
    try {
      const { profile, isWritable, backups } = this.core;
      if ((isWritable && !backups.isInPlace()) || !isStillOurs(profile)) this.stop();
    } catch (error) {
      this.core.report("checking whose the profile is", error);
    }
  }

  async #begin(): Promise<void> {
    const { profile, layout, isWritable, backups, machines } = this.core;
    if (!isWritable && this.core.isResident)
      throw new Error(whyUnwritable(profile) ?? "The profile cannot be written.");
    if (!isWritable) return;
    const summarise = () => writeSummary(profile, summaryOf(layout));
    layout.changed.listen(summarise);
    summarise();
    markDoubtedRuns(layout, profile, this.core.clock.now());
    await this.core.keepsakes
      .sealReleased(machines.local.machine)
      .catch((error) => this.core.report("sealing stored arguments", error));
    await reclaimSessions(this.core, machines.local).catch((error) =>
      this.core.report("claiming sessions again", error),
    );
    const recovered = recover(this.core).catch((error) => this.core.report("recovery", error));
    if (this.core.role === "command") return recovered;
    this.#logStop = (await import("./log-file.ts")).keepLogFile(this.core);
    await this.#listen();
    this.#scheduler.chore("profile", CHECK_MS, () => this.#stopIfLost());
    this.#scheduler.chore("backups", BACKUP_MS, () =>
      backups.isInPlace() ? backups.catchUp() : this.stop(),
    );
    // Cleaners of temporary folders delete old sockets, and every command would then be read-only.
    this.#scheduler.chore("socket", CHECK_MS, () => existsSync(profile.socket) || this.#listen());
    startTimers(this.core, this.#scheduler, this.#publisher);
  }
}
