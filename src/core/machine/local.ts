import { hostname } from "node:os";
import type { ProcessIdentity, Socket } from "../../protocol/names.ts";
import { LOCAL } from "../../protocol/places.ts";
import { attempt, type Reply } from "../../protocol/reply.ts";
import { codeOf } from "../support/errors.ts";
import { bellPath } from "../tmux/bell.ts";
import { LIST_PANES } from "../tmux/listing.ts";
import { confinedEnvironment } from "./confinement.ts";
import { PsPlatform } from "./darwin/ps-platform.ts";
import { userEnvironment } from "./environment.ts";
import { FilePeeker } from "./file-peeker.ts";
import { LinuxPlatform } from "./linux/linux.ts";
import { listSocket } from "./list-socket.ts";
import { openLocalPty } from "./local-pty.ts";
import {
  type Machine,
  type Peek,
  type Pty,
  type PtyListener,
  type RunOptions,
  type RunResult,
  type SignalName,
  type SignalOutcome,
  stillRunning,
  type TerminalSize,
} from "./machine.ts";
import type { Platform } from "./platform.ts";
import { leadsOf } from "./relevance.ts";
import { runProgram } from "./run-program.ts";
import type { Listing, Listings, Snapshot, SnapshotRequest } from "./snapshot.ts";
import { TmuxClients } from "./tmux-clients.ts";

/** The computer that the supervisor runs on. */
export class LocalMachine implements Machine {
  readonly id = LOCAL;
  readonly label = hostname();
  readonly link = null;
  readonly tmuxClients: TmuxClients = new TmuxClients(this);
  readonly #environment: Record<string, string>;
  readonly #system: NodeJS.Platform;
  readonly #platform: Platform;
  readonly #files = new FilePeeker();
  readonly #bellFiles = new FilePeeker();
  #bells: string[] = [];

  constructor(environment: NodeJS.ProcessEnv, system: NodeJS.Platform = process.platform) {
    this.#environment = userEnvironment(environment);
    this.#system = system;
    this.#platform = system === "linux" ? new LinuxPlatform() : new PsPlatform(this, system === "darwin");
  }

  run(argv: string[], options: RunOptions): Promise<RunResult> {
    return runProgram(argv, options, this.#environment);
  }

  async openPty(argv: string[], size: TerminalSize, listener: PtyListener): Promise<Pty> {
    return openLocalPty(argv, size, listener, this.#environment);
  }

  memory() {
    return this.#platform.memory();
  }

  async listSockets(): Promise<Listings> {
    const [here, overSsh] = await Promise.all([this.#list("node-terminal"), this.#list("nodeterm-rmt")]);
    this.#bells = [here, overSsh].flatMap((listing) =>
      listing.ok && listing.serverPid ? bellPath(listing.socketPath) : [],
    );
    return { "node-terminal": here, "nodeterm-rmt": overSsh };
  }

  async snapshot({ knownPids, ...depth }: SnapshotRequest): Promise<Snapshot> {
    const listed = this.listSockets();
    const leads = listed.then((listings) => leadsOf(listings, [process.pid, ...knownPids]));
    const [table, listings, memory] = await Promise.all([
      attempt(async () => ({ rows: await this.#platform.table(depth, leads) })),
      listed,
      attempt(async () => ({ memory: await this.memory() })),
    ]);
    return { listings, memory, table, selfPid: process.pid };
  }

  identify(pids: number[]) {
    return this.#platform.identify(pids);
  }

  async peek({ pids, files, listen }: Parameters<Machine["peek"]>[0]): Promise<Peek> {
    return {
      processes: await this.#platform.peek(pids),
      files: this.#files.peek(files).texts,
      tmuxChanged: listen && this.#bellFiles.peek(this.#bells).changed.size > 0,
    };
  }

  inspect(pids: number[], variables: string[]) {
    return this.#platform.inspect(pids, variables);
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
    this.#platform.dispose();
  }

  #list(socket: Socket): Promise<Reply<Listing>> {
    const argv = () => this.tmuxClients.argv(socket, LIST_PANES);
    return listSocket(this, socket, {
      ask: (timeoutMs) => this.#platform.runForSweep(argv(), { timeoutMs }, this.#environment),
      hiddenServer: (socketPath) => this.#platform.hiddenServer(socketPath),
    });
  }
}
