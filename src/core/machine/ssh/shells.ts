import PQueue from "p-queue";
import { formatDuration } from "../../../protocol/format.ts";
import { reasonOf } from "../../../protocol/reply.ts";
import { openChannelOn, wentWithMaster } from "./channels.ts";
import type { Answers, Sections } from "./fences.ts";
import type { Lane } from "./lanes.ts";
import { LANES } from "./lanes.ts";
import type { SshLink } from "./link.ts";
import type { Master } from "./master.ts";
import { RemoteShell } from "./shell.ts";

const queueOf = (lane: Lane) => new PQueue({ concurrency: LANES[lane] });

/** A login shell may take this long to start. */
const OPEN_TIMEOUT_MS = 30_000;

type Open = { shell: RemoteShell; master: Master };

/** The shells on one machine. */
export class Shells {
  readonly #link: SshLink;
  readonly #label: string;
  readonly #queues = { sweep: queueOf("sweep"), watch: queueOf("watch"), command: queueOf("command") };
  readonly #busy = new Set<RemoteShell>();
  #idle: Open[] = [];
  #system: string | null = null;

  constructor(link: SshLink, label: string) {
    this.#link = link;
    this.#label = label;

    // Whatever waits on a link that hangs is told so now, and not at its own deadline.
    link.changed.listen(() => {
      if (link.state === "reconnecting") for (const shell of this.#busy) shell.close(link.reason ?? "");
    });
  }

  /** What `uname -s` says there. */
  async system(): Promise<string> {
    if (this.#system === null) await this.run("sweep", {}, OPEN_TIMEOUT_MS);
    return this.#system ?? "";
  }

  async run<Name extends string>(
    lane: Lane,
    sections: Sections<Name>,
    timeoutMs: number,
  ): Promise<Answers<Name>> {
    // Outside the queue, so that all who wait share one attempt, and its failure.
    await this.#link.main();
    const work = async () => {
      const open = await this.#take();
      try {
        const answers = await this.#within(open.shell, timeoutMs, open.shell.run(sections));
        this.#idle.push(open);
        return answers;
      } catch (error) {
        open.shell.close(reasonOf(error));
        await wentWithMaster(open.master);
        throw error;
      }
    };
    return this.#queues[lane].add(work);
  }

  async #take(): Promise<Open> {
    if (this.#link.state !== "up" && this.#link.state !== "blip")
      throw new Error(this.#link.reason ?? "The connection was lost.");
    this.#idle = this.#idle.filter(({ shell }) => !shell.isClosed);
    return (
      this.#idle.pop() ??
      openChannelOn<Open>(this.#link, "shell", async (master, release) => {
        const shell = new RemoteShell(master);
        void shell.closed.then(release);
        const began = performance.now();
        const system = await this.#within(shell, OPEN_TIMEOUT_MS, shell.opened);
        if (system === null && performance.now() - began >= OPEN_TIMEOUT_MS)
          throw new Error(await shell.closed);
        if (system === null) return { cause: await shell.closed };
        this.#system = system;
        return { channel: { shell, master } };
      })
    );
  }

  #within<Result>(shell: RemoteShell, ms: number, work: Promise<Result>): Promise<Result> {
    const timer = setTimeout(
      () => shell.close(`${this.#label} did not answer within ${formatDuration(ms)}.`),
      ms,
    );
    this.#busy.add(shell);
    return work.finally(() => {
      clearTimeout(timer);
      this.#busy.delete(shell);
    });
  }
}
