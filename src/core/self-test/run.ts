import { hostname } from "node:os";
import { version } from "../../../package.json";
import type { Client } from "../../protocol/client.ts";
import { formatDuration } from "../../protocol/format.ts";
import type { Check } from "../../protocol/operations/machines.ts";
import { attempt, unwrap } from "../../protocol/reply.ts";
import { folderHolds } from "../machine/folders.ts";
import type { Machine } from "../machine/machine.ts";
import { Tmux } from "../machine/tmux/tmux.ts";
import { Fence } from "./fence.ts";
import { Report } from "./report.ts";
import { demand, Scene } from "./scene.ts";
import { type Private, scrub, whyUnreached } from "./scrub.ts";
import { clearStage, newStagePath, openStage, type Stage } from "./stage.ts";
import { tryAgent } from "./trials/agent.ts";
import { tryEnding } from "./trials/ending.ts";
import { tryMemory } from "./trials/memory.ts";
import { trySuspending } from "./trials/suspending.ts";

/** With the clearing up, it stays within a minute. */
const LIMIT_MS = 55_000;
/** Of the limit, the share that one wait may take. */
const PATIENCE = 0.2;
const KEEPER_GRACE_SECONDS = 30;

/** Starts a supervisor whose profile lies in that folder, and that knows these machines only. */
export type Supervise = (
  folder: string,
  local: Machine,
  tested: Machine,
) => Promise<{ client: Client; stop(): void }>;

export type SelfTestOptions = {
  local: Machine;
  /** Gives the machine to test, if that is another. It gets a private folder for its login. */
  reach?(folder: string): Promise<Machine>;
  signal?: AbortSignal;
  limitMs?: number;
};

type Place = { machine: Machine; path: string; stage?: Stage; fence?: Fence };

class SelfTest {
  readonly #options: SelfTestOptions;
  readonly #limitMs: number;
  readonly #overdue = new AbortController();
  readonly #report: Report;
  /** This machine, and then the one that is tested if that is another. */
  readonly #places: Place[] = [];
  #timer: NodeJS.Timeout | undefined;
  #stopSupervisor = () => {};

  constructor(options: SelfTestOptions) {
    this.#options = options;
    this.#limitMs = options.limitMs ?? LIMIT_MS;
    this.#report = new Report(this.#overdue.signal);
  }

  async run(supervise: Supervise): Promise<Check[]> {
    const { signal } = this.#options;
    const stop = () => this.#overdue.abort(new Error("The self-test was interrupted."));
    signal?.addEventListener("abort", stop);
    if (signal?.aborted) stop();
    try {
      // Never left half done, so that the clearing up knows all that was made.
      const ready = await attempt(async () => ({ scene: await this.#setUp(supervise) }));
      const scene = await this.#report.check("private sockets", () => checkPrivacy(unwrap(ready).scene));
      if (scene)
        for (const trial of [tryMemory, tryAgent, trySuspending, tryEnding]) await trial(scene, this.#report);
    } finally {
      clearTimeout(this.#timer);
      signal?.removeEventListener("abort", stop);
      await this.#clearUp();
    }
    const secrets = this.#secrets();
    return this.#report.checks.map((check) => ({ ...check, detail: scrub(check.detail, secrets) }));
  }

  async #open(machine: Machine): Promise<Required<Place>> {
    const place: Place = { machine, path: newStagePath() };
    this.#places.push(place);
    const stage = await openStage(
      machine,
      place.path,
      Math.ceil(this.#limitMs / 1000) + KEEPER_GRACE_SECONDS,
    );
    return Object.assign(place, { stage, fence: new Fence(machine, stage.folder) });
  }

  async #setUp(supervise: Supervise): Promise<Scene> {
    const here = await this.#open(this.#options.local);
    const other = await this.#options.reach?.(here.stage.folder).catch((error) => {
      throw new Error(whyUnreached(String(error)));
    });
    // Only now, since a login may wait for a person.
    const late = new Error(
      `The self-test was not over within ${formatDuration(this.#limitMs)}. On a slow machine, give "moorage doctor --self-test" a longer --timeout.`,
    );
    this.#timer = setTimeout(() => this.#overdue.abort(late), this.#limitMs);
    const { stage, fence } = other ? await this.#open(other) : here;
    const { client, stop } = await supervise(here.stage.folder, here.fence.machine, fence.machine);
    this.#stopSupervisor = stop;
    return new Scene(client, fence.machine, stage, PATIENCE * this.#limitMs);
  }

  async #clearUp(): Promise<void> {
    const closed = this.#places.map(({ fence }) => fence?.close());
    const stopped = await attempt(() => ({ done: this.#stopSupervisor() }));
    await Promise.all(closed);

    const problems = stopped.ok ? [] : [stopped.reason];
    for (const { machine, path, fence } of this.#places.toReversed()) {
      if (fence?.refused.size)
        this.#report.add(
          "signals",
          "broken",
          `Moorage tried to signal pid ${[...fence.refused].join(", ")}, outside the test. Nothing was sent.`,
        );
      const clear = async () => ({ left: await clearStage(machine, path) });
      // Ctrl+C also ends the ssh that carries the first try.
      const cleared = await attempt(() => clear().catch(clear));
      if (!cleared.ok) problems.push(`It could not be cleared up. ${cleared.reason}`);
      else if (cleared.left.length > 0) problems.push(`It has left pid ${cleared.left.join(", ")} running.`);
    }
    const remedy = "Look for moorage-self-test-* in /tmp and in the output of ps.";
    if (problems.length > 0) this.#report.add("clearing up", "broken", problems.join(" "), remedy);
    else this.#report.add("clearing up", "ok", "Its processes, its sockets and its folder are gone.");
  }

  #secrets(): Private {
    const stages = this.#places.flatMap(({ stage }) => stage ?? []);
    const logins = this.#places.flatMap(({ machine }) =>
      machine.link.destination ? [machine.id, machine.link.destination] : [],
    );
    const hosts = [hostname(), ...stages.map(({ host }) => host)];
    return {
      folders: [...stages.map(({ folder }) => folder), ...this.#places.map(({ path }) => path)],
      homes: stages.map(({ home }) => home),
      names: [
        ...stages.map(({ user }) => user),
        ...hosts.flatMap((host) => [host, host.replace(/\..*/, "")]),
        ...logins.flatMap((login) => login.replace(/^ssh:\/\/|:\d+\b/g, "").split(/@| via /)),
      ],
    };
  }
}

/** Nothing is started unless tmux itself names sockets in the private folder. */
async function checkPrivacy(scene: Scene): Promise<[string, Scene]> {
  const { folder, system, release, shell } = scene.stage;
  const tmux = await new Tmux(scene.machine).version();
  for (const listing of Object.values(await scene.machine.listSockets()))
    demand(
      folderHolds(folder, unwrap(listing).socketPath),
      "tmux would not use a socket in the private folder.",
    );
  const way = scene.machine.link.destination ? ", over SSH" : "";
  return [`Moorage ${version}, ${system} ${release}, ${tmux.text}, ${shell}${way}.`, scene];
}

/** Never throws: whatever goes wrong is a broken check. */
export const runSelfTest = (supervise: Supervise, options: SelfTestOptions): Promise<Check[]> =>
  new SelfTest(options).run(supervise);
