import PQueue from "p-queue";
import { formatDuration } from "../../../protocol/format.ts";
import { reasonOf } from "../../../protocol/reply.ts";
import type { Answers, Sections } from "../fences.ts";
import { OPEN_TIMEOUT_MS, openChannelOn, wentWithMaster } from "./channels.ts";
import type { SshLink } from "./link.ts";
import { LANES, type Lane, type Master } from "./master.ts";
import { RemoteShell } from "./shell.ts";

const queueOf = (lane: Lane) => new PQueue({ concurrency: LANES[lane] });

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

  /** `timeoutMs` is the longest that nothing may pass either way. */
  async run<Name extends string>(
    lane: Lane,
    sections: Sections<Name>,
    timeoutMs: number,
  ): Promise<Answers<Name>> {
    // Outside the queue, so that all who wait share one attempt, and its failure.
    await this.#link.main();
    const work = async () => {
      const open = await this.#take();
      const overdue = `${this.#label} did not answer within ${formatDuration(timeoutMs)}.`;
      const deadline = open.master.heartbeat.deadline(timeoutMs, () => open.shell.close(overdue));
      const stopListening = open.shell.progressed.listen(deadline.restart);
      try {
        const answers = await this.#whileBusy(open.shell, open.shell.run(sections));
        this.#idle.push(open);
        return answers;
      } catch (error) {
        open.shell.close(reasonOf(error));
        await wentWithMaster(open.master);
        throw error;
      } finally {
        stopListening();
        deadline.cancel();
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
      openChannelOn<Open>(this.#link, "shell", async ({ master, release, overdue }) => {
        const shell = new RemoteShell(master);
        void shell.closed.then(release);
        overdue.addEventListener("abort", () => shell.close("It did not start."));
        const system = await this.#whileBusy(shell, shell.opened);
        if (system === null) return { cause: await shell.closed };
        this.#system = system;
        return { channel: { shell, master } };
      })
    );
  }

  #whileBusy<Result>(shell: RemoteShell, work: Promise<Result>): Promise<Result> {
    this.#busy.add(shell);
    return work.finally(() => this.#busy.delete(shell));
  }
}

export type ScriptRunner = Pick<Shells, "run" | "system">;

/** The same shells. Each section has a subshell of its own, so the preamble changes nothing for their other users. */
export const withPreamble = (shells: ScriptRunner, preamble: string): ScriptRunner => ({
  system: () => shells.system(),
  run<Name extends string>(lane: Lane, sections: Sections<Name>, timeoutMs: number) {
    const entries = Object.entries<string>(sections).map(([name, text]) => [name, `${preamble}\n${text}`]);
    return shells.run<Name>(lane, Object.fromEntries(entries), timeoutMs);
  },
});
