import { existsSync } from "node:fs";
import { hostname } from "node:os";
import type { ProcessIdentity, Socket } from "../../protocol/names.ts";
import { LOCAL } from "../../protocol/places.ts";
import { attempt, type Reply } from "../../protocol/reply.ts";
import { codeOf } from "../support/errors.ts";
import { pollUntil } from "../support/poll.ts";
import { bellPath } from "../tmux/bell.ts";
import { TMUX_TIMEOUT_MS, tmuxArgv } from "../tmux/command.ts";
import { LIST_PANES, lostServer, parseListing } from "../tmux/listing.ts";
import { PsPlatform } from "./darwin/ps-platform.ts";
import { userEnvironment } from "./environment.ts";
import { FilePeeker } from "./file-peeker.ts";
import { LinuxPlatform } from "./linux/linux.ts";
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
import { runProgram } from "./run-program.ts";
import {
  type Listing,
  type Listings,
  listedSessions,
  livePanes,
  type Snapshot,
  type SnapshotRequest,
} from "./snapshot.ts";

/** The computer that the supervisor runs on. */
export class LocalMachine implements Machine {
  readonly id = LOCAL;
  readonly label = hostname();
  readonly #environment: Record<string, string>;
  readonly #platform: Platform;
  readonly #files = new FilePeeker();
  readonly #bellFiles = new FilePeeker();
  #bells: string[] = [];

  constructor(environment: NodeJS.ProcessEnv, system: NodeJS.Platform = process.platform) {
    this.#environment = userEnvironment(environment);
    this.#platform = system === "linux" ? new LinuxPlatform() : new PsPlatform(this, system === "darwin");
  }

  run(argv: string[], options: RunOptions): Promise<RunResult> {
    return runProgram(argv, options, this.#environment);
  }

  openPty(argv: string[], size: TerminalSize, listener: PtyListener): Pty {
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
    const leads = listed.then((listings) => {
      const sessions = listedSessions(listings);
      return {
        pids: [process.pid, ...knownPids, ...sessions.map((session) => session.serverPid)],
        ttys: sessions.flatMap(livePanes).map((pane) => pane.tty),
      };
    });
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

  dispose(): void {
    this.#platform.dispose();
  }

  #list(socket: Socket): Promise<Reply<Listing>> {
    const deadline = performance.now() + TMUX_TIMEOUT_MS;
    const timeLeft = () => Math.max(1, Math.round(deadline - performance.now()));
    const ask = async (timeoutMs: number) => {
      const argv = tmuxArgv(socket, LIST_PANES);
      const run = (ms: number) => this.#platform.runForSweep(argv, { timeoutMs: ms }, this.#environment);
      const result = await run(timeoutMs);
      return parseListing(socket, lostServer(result) ? await run(timeLeft()) : result);
    };

    return attempt(async () => {
      let listing = await ask(TMUX_TIMEOUT_MS);
      if (listing.serverPid !== null) return listing;

      // A deleted socket file reads as "no server" while its sessions live on.
      const hidden = await this.#platform.hiddenServer(listing.socketPath);
      if (!hidden) return listing;
      listing = await ask(timeLeft());
      if (listing.serverPid !== null) return listing;
      await this.signal([hidden], ["SIGUSR1"]);
      const answers = async () => {
        if (existsSync(listing.socketPath)) listing = await ask(timeLeft());
        return listing.serverPid !== null || (await stillRunning(this, [hidden])).length === 0;
      };
      if (await pollUntil(answers, Math.min(2000, timeLeft()))) return listing;
      throw new Error(`The tmux server (pid ${hidden.pid}) lost its socket and did not make a new one.`);
    });
  }
}
