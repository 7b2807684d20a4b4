import type { SessionRef } from "../../../protocol/names.ts";
import { unwrap } from "../../../protocol/reply.ts";
import type { MachineHandle } from "../../sessions/handle.ts";
import type { Reader } from "../../sessions/reader.ts";
import { pollUntil } from "../../support/clock.ts";
import { isRunning } from "../../tmux/session.ts";

/** How long a start waits for the one before it. */
const LONE_START_MS = 20_000;

/** Where two starts can damage each other's conversations, one waits until the one before it is up. */
export class LoneStarts {
  readonly #reader: Reader;
  readonly #latest = new WeakMap<MachineHandle, { session: SessionRef; at: number }>();

  constructor(reader: Reader) {
    this.#reader = reader;
  }

  run(handle: MachineHandle, session: SessionRef, start: () => Promise<void>): Promise<void> {
    return handle.queue.run("lone starts", async () => {
      const latest = this.#latest.get(handle);
      const leftMs = latest ? latest.at + LONE_START_MS - performance.now() : 0;
      if (latest && leftMs > 0) await pollUntil(() => this.#hasSettled(handle, latest.session), leftMs, 500);
      await start().finally(() => this.#latest.set(handle, { session, at: performance.now() }));
    });
  }

  /** Whether the agent in the session of that name has told its turn, or can no longer do so. */
  async #hasSettled(handle: MachineHandle, { socket, name }: SessionRef): Promise<boolean> {
    const { sessions, turns } = await this.#reader.read(handle, "quick");
    unwrap(turns);
    const session = sessions.find(({ ref }) => ref.socket === socket && ref.name === name);
    return !isRunning(session?.listed) || (session?.agent?.turn ?? "unknown") !== "unknown";
  }
}
