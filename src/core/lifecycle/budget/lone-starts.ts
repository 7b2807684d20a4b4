import { setTimeout as delay } from "node:timers/promises";
import PQueue from "p-queue";
import type { SessionRef } from "../../../protocol/names.ts";
import type { MachineHandle } from "../../sessions/handle.ts";
import { CHEAP } from "../../sessions/observer.ts";
import type { StoredNode } from "../../store/layout.ts";
import type { Store } from "../../store/store.ts";
import { isRunning } from "../../tmux/session.ts";
import type { Queue } from "./queue.ts";

type Parts = Pick<Store, "layout" | "prompts"> & { queue: Queue };

/** How long a start waits for the one before it. */
const LONE_START_MS = 20_000;
/** Whoever waits for that one looks more often, and tells of what it sees. */
const LOOK_EVERY_MS = 500;

/** Where two starts in one folder can damage each other's conversations, one waits until the one before it is up. */
export class LoneStarts {
  readonly #parts: Parts;
  readonly #lines = new Map<string, PQueue>();
  readonly #latest = new Map<string, { session: SessionRef; at: number }>();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** A person's goes before those of scripts that still wait. */
  run(
    handle: MachineHandle,
    { id, session, folder, resumption }: StoredNode,
    isClick: boolean,
    start: () => Promise<void>,
  ): Promise<void> {
    const key = `${session.machine} ${resumption?.folder ?? folder}`;
    const line = this.#lines.get(key) ?? new PQueue({ concurrency: 1 });
    this.#lines.set(key, line);
    const priority = Number(isClick || this.#parts.queue.isPersons(id));
    return line.add(
      async () => {
        const latest = this.#latest.get(key);
        const leftMs = latest ? latest.at + LONE_START_MS - performance.now() : 0;
        if (latest && leftMs > 0) await this.#untilSettled(handle, latest.session, leftMs);
        await start().finally(() => this.#latest.set(key, { session, at: performance.now() }));
      },
      { priority },
    );
  }

  async #untilSettled(handle: MachineHandle, session: SessionRef, timeoutMs: number): Promise<void> {
    const { observer, tracker } = handle;
    const deadline = performance.now() + timeoutMs;
    while (performance.now() < deadline) {
      if (performance.now() - observer.observedAt >= LOOK_EVERY_MS)
        await observer.observe(CHEAP).then(() => tracker.refresh());
      if (this.#hasSettled(handle, session)) return;
      await Promise.race([tracker.changed.next(), this.#parts.prompts.changed.next(), delay(LOOK_EVERY_MS)]);
    }
  }

  /**
   * Whether the agent in the session of that name has told its turn, or can no longer do so. A first prompt must be in
   * its record too: another start may find that empty, and delete it just after the prompt was written.
   */
  #hasSettled({ machine, observer, tracker }: MachineHandle, { socket, name }: SessionRef): boolean {
    const { layout, prompts, queue } = this.#parts;
    const session = observer.sessions.find((each) => each.socket === socket && each.name === name);
    if (!session || !isRunning(session)) return true;
    const running = tracker.agentOf(session.run);
    if (!running || running.turn === "unknown") return false;
    const node = layout.nodeOf({ ...session, machine: machine.id });
    const [first] = prompts.of(node?.id ?? null);
    const isComing =
      first?.state === "entering"
        ? first.attempt.isFirst
        : node && running.isFresh && queue.isAdmitted(node.id);
    return running.turn === "needs-you" || !isComing;
  }
}
