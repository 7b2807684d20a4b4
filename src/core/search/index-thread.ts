import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { failure, type Reply, reasonOf, unwrap } from "../../protocol/reply.ts";
import { packageFile } from "../support/files.ts";
import type { Request, WorkerSetting } from "./search-worker.ts";

type WorkerReply = Reply<{ value: unknown }>;

/** Left to itself, V8 lets a busy heap grow by hundreds of megabytes before it collects. */
const HEAP = { maxYoungGenerationSizeMb: 6, maxOldGenerationSizeMb: 160 };

/** The thread that does all of the index's work. It starts with the first request, and again if it has died. */
export class IndexThread {
  readonly #setting: WorkerSetting;
  readonly #calls = new Map<number, (reply: WorkerReply) => void>();
  #worker: Worker | null = null;
  #nextId = 0;
  #isClosed = false;

  constructor(setting: WorkerSetting) {
    this.#setting = setting;
  }

  /** Ahead of a request, so that it loads while that is prepared. */
  start(): Worker {
    if (this.#isClosed) throw new Error("The supervisor is stopping.");
    this.#worker ??= this.#spawn();
    return this.#worker;
  }

  async ask(request: Request): Promise<unknown> {
    const [worker, id] = [this.start(), this.#nextId++];
    const reply = new Promise<WorkerReply>((resolve) => this.#calls.set(id, resolve));
    worker.ref();
    worker.postMessage({ ...request, id });
    return unwrap(await reply).value;
  }

  /** It ends between two steps. A thread that is stopped within SQLite can take the process with it. */
  async close(): Promise<void> {
    this.#isClosed = true;
    if (!this.#worker) return;
    this.#worker.ref();
    this.#worker.postMessage("close");
    await once(this.#worker, "exit").catch(() => {});
  }

  #spawn(): Worker {
    const worker = new Worker(packageFile("out/main/search-worker.cjs"), {
      workerData: this.#setting,
      execArgv: [],
      resourceLimits: HEAP,
    });
    let cause = "Its thread has ended.";
    worker.on("message", ({ id, reply }: { id: number; reply: WorkerReply }) => {
      this.#calls.get(id)?.(reply);
      this.#calls.delete(id);
      if (this.#calls.size === 0 && !this.#isClosed) worker.unref();
    });
    worker.on("error", (error) => {
      cause = reasonOf(error);
    });
    worker.on("exit", () => {
      this.#worker = null;
      for (const settle of this.#calls.values()) settle(failure(`The search index has stopped. ${cause}`));
      this.#calls.clear();
    });
    worker.unref();
    return worker;
  }
}
