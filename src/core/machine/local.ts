import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { hostname } from "node:os";
import type { ProcessIdentity, Socket } from "../../protocol/names.ts";
import { LOCAL } from "../../protocol/places.ts";
import { attempt, codeOf, type Reply } from "../../protocol/reply.ts";
import { newId } from "../support/ids.ts";
import type { RunOptions, RunResult } from "../support/programs.ts";
import { emptySocketIn, LIST_PANES } from "../tmux/listing.ts";
import { bellPath } from "../tmux/options.ts";
import type { Listing, Listings } from "../tmux/session.ts";
import { PsPlatform } from "./darwin/ps-platform.ts";
import { confinedEnvironment, userEnvironment } from "./environment.ts";
import { type FedResult, type Feed, fedScript, pour, resultOfFed, writeTo } from "./feed.ts";
import { FileReader } from "./file-reader.ts";
import { watchFiles } from "./file-watch.ts";
import { directLink } from "./link.ts";
import { LinuxPlatform } from "./linux/linux.ts";
import { openLocalPty } from "./local-pty.ts";
import {
  type Machine,
  type Pty,
  type PtyListener,
  type QuickLook,
  type SignalName,
  type SignalOutcome,
  stillRunning,
  type TerminalSize,
} from "./machine.ts";
import type { Platform } from "./platform.ts";
import { ProgramPool } from "./program-pool.ts";
import { localPulse } from "./pulse.ts";
import { startingPointsOf } from "./relevance.ts";
import { runProgram } from "./run-program.ts";
import type { Snapshot, SnapshotRequest } from "./snapshot.ts";
import { TmuxClients } from "./tmux/clients.ts";
import { listSocket } from "./tmux/list-socket.ts";

/** tmux is asked again after this long, since it can fail in ways that leave no file either. */
const ABSENT_MS = 2000;

/** The computer that the supervisor runs on. */
export class LocalMachine implements Machine {
  readonly id = LOCAL;
  readonly label = hostname();
  readonly link = directLink();
  readonly can = { bePolled: true, noticeSessions: false, seeProfile: true, seeSupervisor: true };
  readonly socket = "node-terminal";
  readonly tmuxClients: TmuxClients = new TmuxClients(this);
  readonly pulse = localPulse(
    () => this.#servers,
    (pid) => this.#platform.runTime(pid),
  );
  readonly #environment: Record<string, string>;
  readonly #system: NodeJS.Platform;
  readonly #platform: Platform;
  readonly #pool: ProgramPool;
  /** A lone command is over before an open shell would pay. */
  readonly #staysLong: boolean;
  readonly #files = new FileReader();
  readonly #bellFiles = new FileReader();
  readonly #watches = new Set<() => void>();
  #bells: string[] = [];
  /** Empty while a socket does not answer, since its server is not known then. */
  #servers: number[] = [];
  /** What tmux said of the socket that is not ours, while that has no file. It would say the same until there is one. */
  readonly #absent = new Map<Socket, { path: string; result: RunResult; until: number }>();

  constructor(environment: NodeJS.ProcessEnv, system: NodeJS.Platform = process.platform, staysLong = false) {
    this.#staysLong = staysLong;
    this.#environment = userEnvironment(environment);
    this.#pool = new ProgramPool(this.#environment);
    this.#system = system;
    this.#platform = system === "linux" ? new LinuxPlatform() : new PsPlatform(this, system === "darwin");
  }

  run(argv: string[], options: RunOptions): Promise<RunResult> {
    return this.#runBy(runProgram, argv, options);
  }

  async openPty(argv: string[], size: TerminalSize, listener: PtyListener): Promise<Pty> {
    return openLocalPty(argv, size, listener, this.#environment);
  }

  async runUrgently(argv: string[], timeoutMs: number): Promise<boolean> {
    const { status, stdout, stderr } = await this.run(argv, { timeoutMs });
    return status === 0 && stdout + stderr === "";
  }

  async feed(argv: string[], feed: Feed): Promise<FedResult> {
    const [fence, options] = [newId(), { env: this.#environment, cwd: "/", detached: true }];
    const child = spawn("/bin/sh", ["-c", fedScript(argv, fence)], options);
    child.stdin.on("error", () => {});
    const result = await resultOfFed(
      child,
      fence,
      pour(feed, (piece) => writeTo(child.stdin, piece)),
    );
    if (!result) throw new Error("The program that took it was killed.");
    return result;
  }

  async dial(port: number): Promise<never> {
    throw new Error(`Port ${port} is on this machine, and needs no forward.`);
  }

  memory() {
    return this.#platform.memory();
  }

  async listSockets(): Promise<Listings> {
    const [here, overSsh] = await Promise.all([this.#list("node-terminal"), this.#list("nodeterm-rmt")]);
    this.#bells = [here, overSsh].flatMap((listing) =>
      listing.ok && listing.serverPid ? bellPath(listing.socketPath) : [],
    );
    this.#servers = here.ok && overSsh.ok ? [here, overSsh].flatMap(({ serverPid }) => serverPid ?? []) : [];
    return { "node-terminal": here, "nodeterm-rmt": overSsh };
  }

  async snapshot({ knownPids, ...depth }: SnapshotRequest): Promise<Snapshot> {
    const listed = this.listSockets();
    const startingPoints = listed.then((listings) => startingPointsOf(listings, [process.pid, ...knownPids]));
    const [table, listings] = await Promise.all([
      attempt(async () => ({ rows: await this.#platform.table(depth, startingPoints) })),
      listed,
    ]);
    const memory = await attempt(async () => ({ memory: await this.memory() }));
    return { listings, memory, table, selfPid: process.pid };
  }

  identify(pids: number[]) {
    return this.#platform.identify(pids);
  }

  async quickLook({ pids, files, listen }: Parameters<Machine["quickLook"]>[0]): Promise<QuickLook> {
    const processes = await this.#platform.processStates(pids);
    const { texts } = this.#files.read(files);
    const hasRung = listen && this.#bellFiles.read(this.#bells).changed.size > 0;
    return { processes, files: texts, outdates: () => hasRung };
  }

  watch(files: string[], changed: (file: string) => void): () => void {
    const stop = watchFiles([...files, ...this.#bells], changed);
    this.#watches.add(stop);
    return () => this.#watches.delete(stop) && stop();
  }

  inspect(pids: number[], variables: string[]) {
    return this.#platform.inspect(pids, variables);
  }

  efforts(pids: number[]) {
    return this.#platform.efforts(pids);
  }

  sockets(pids: number[]) {
    return this.#platform.sockets(pids);
  }

  commandLines() {
    return this.#platform.commandLines();
  }

  async signal(targets: ProcessIdentity[], signals: SignalName[]): Promise<SignalOutcome[]> {
    const running = new Set(await stillRunning(this, targets));
    return targets.map((target) => {
      if (!running.has(target)) return "gone";
      try {
        for (const signal of signals) process.kill(target.pid, signal);
        return "sent";
      } catch (error) {
        return codeOf(error) === "ESRCH" ? "gone" : "denied";
      }
    });
  }

  confinedTo(folder: string): Machine {
    return new LocalMachine(confinedEnvironment(this.#environment, folder), this.#system);
  }

  dispose(): void {
    for (const stop of this.#watches) stop();
    this.#pool.dispose();
    this.#platform.dispose();
  }

  #runBy(alone: typeof runProgram, argv: string[], options: RunOptions): Promise<RunResult> {
    const isPooled = this.#staysLong && this.#pool.isWorthUsing() && ProgramPool.canRun(argv, options);
    return isPooled ? this.#pool.run(argv, options) : alone(argv, options, this.#environment);
  }

  #list(socket: Socket): Promise<Reply<Listing>> {
    const ask = async (timeoutMs: number) => {
      const absent = this.#absent.get(socket);
      if (absent && performance.now() < absent.until && !existsSync(absent.path)) return absent.result;
      const argv = this.tmuxClients.argv(socket, LIST_PANES);
      const result = await this.#runBy((...words) => this.#platform.runForSweep(...words), argv, {
        timeoutMs,
      });
      const path = socket === this.socket ? null : emptySocketIn(result);
      if (path) this.#absent.set(socket, { path, result, until: performance.now() + ABSENT_MS });
      else this.#absent.delete(socket);
      return result;
    };
    return listSocket(this, socket, {
      ask,
      hiddenServer: (socketPath) => this.#platform.hiddenServer(socketPath),
    });
  }
}
