import { Worker } from "node:worker_threads";
import { failure, type Reply, reasonOf, unwrap } from "../../../protocol/reply.ts";
import { packageFile } from "../../support/files.ts";
import type { Platform, TableDepth } from "../platform.ts";
import type { StartingPoints } from "../relevance.ts";
import { readLinuxMemory, readLocally } from "./memory.ts";
import { ProcFiles } from "./proc-files.ts";
import { ProcReader } from "./proc-reader.ts";
import type { WorkerCall, WorkerMethods } from "./proc-worker.ts";
import { UNIX_PEERS_ARGV } from "./sockets.ts";
import { StatReader } from "./stat-reader.ts";

type WorkerReply = Reply<{ value: unknown }>;

/** Whole tables are read in a worker thread, so that they never hold up a key press. */
export class LinuxPlatform implements Platform {
  readonly #root: string;
  readonly #reader: ProcReader;
  readonly #files: ProcFiles;
  readonly #statReader: StatReader;
  readonly #calls = new Map<number, (reply: WorkerReply) => void>();
  #worker: Worker | null = null;
  #nextId = 0;

  constructor(root = "/proc") {
    this.#root = root;
    this.#reader = new ProcReader(root);
    this.#files = new ProcFiles(root);
    this.#statReader = new StatReader(root);
  }

  memory() {
    return readLinuxMemory(this.#root, readLocally);
  }

  async table(depth: TableDepth, startingPoints: Promise<StartingPoints>) {
    try {
      const [, tcp] = await Promise.all([
        this.#inWorker("scan", depth),
        depth.ports ? this.#files.tcpTables() : "",
      ]);
      return await this.#inWorker("measure", depth, await startingPoints, tcp);
    } catch (error) {
      throw new Error(`The process table could not be read: ${reasonOf(error)}`);
    }
  }

  /** A few are read on this thread, so that nothing comes between checking an identity and signalling it. */
  async identify(pids: number[]) {
    return pids.length > 200 ? this.#inWorker("identify", pids) : this.#reader.identify(pids);
  }

  /** Forking a process of our size takes milliseconds, so the programs that every sweep runs are started there too. */
  runForSweep(...args: Parameters<WorkerMethods["runProgram"]>) {
    return this.#inWorker("runProgram", ...args);
  }

  async processStates(pids: number[]) {
    return this.#statReader.read(pids);
  }

  /** A kernel that does not count has no such file, or zeros in it. */
  runTime(pid: number) {
    try {
      return Number(this.#files.read(pid, "schedstat")?.split(" ")[0]) || null;
    } catch {
      return null;
    }
  }

  inspect(pids: number[], variables: string[]) {
    return this.#inWorker("inspect", pids, variables);
  }

  efforts(pids: number[]) {
    return this.#inWorker("efforts", pids);
  }

  /** `ss` is run only where it has something to add, and need not be installed. */
  async sockets(pids: number[]) {
    const sockets = await this.#inWorker("sockets", pids, "");
    if (!sockets.some(({ family, role }) => family === "unix" && role === "listening")) return sockets;
    const environment = { PATH: `${process.env.PATH}:/usr/sbin:/sbin` };
    const peers = await this.runForSweep(UNIX_PEERS_ARGV, { timeoutMs: 5000 }, environment).catch(() => null);
    return peers ? this.#inWorker("sockets", pids, peers.stdout) : sockets;
  }

  commandLines() {
    return this.#inWorker("commandLines");
  }

  hiddenServer(socketPath: string) {
    return this.#inWorker("hiddenServer", socketPath);
  }

  dispose(): void {
    this.#statReader.read([]);
    void this.#worker?.terminate();
  }

  async #inWorker<Method extends keyof WorkerMethods>(
    method: Method,
    ...args: Parameters<WorkerMethods[Method]>
  ): Promise<Awaited<ReturnType<WorkerMethods[Method]>>> {
    this.#worker ??= this.#startWorker();
    const call: WorkerCall = { id: this.#nextId++, method, args };
    const reply = new Promise<WorkerReply>((resolve) => this.#calls.set(call.id, resolve));
    this.#worker.ref();
    this.#worker.postMessage(call);
    return unwrap(await reply).value as Awaited<ReturnType<WorkerMethods[Method]>>;
  }

  #startWorker(): Worker {
    const worker = new Worker(packageFile("out/main/proc-worker.cjs"), {
      workerData: this.#root,
      execArgv: [],
    });
    let cause = "its thread stopped";
    worker.on("message", (text: string) => {
      const { id, reply }: { id: number; reply: WorkerReply } = JSON.parse(text);
      this.#calls.get(id)?.(reply);
      this.#calls.delete(id);
      if (this.#calls.size === 0) worker.unref();
    });
    worker.on("error", (error) => {
      cause = reasonOf(error);
    });
    worker.on("exit", () => {
      this.#worker = null;
      for (const settle of this.#calls.values()) settle(failure(cause));
      this.#calls.clear();
    });
    return worker;
  }
}
