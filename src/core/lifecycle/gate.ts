import { formatBytes } from "../../protocol/format.ts";
import type { SessionRef } from "../../protocol/names.ts";
import { unwrap } from "../../protocol/reply.ts";
import type { Agent } from "../agents/agent.ts";
import { hasRoomFor } from "../policy/pressure.ts";
import type { MachineHandle } from "../sessions/handle.ts";
import type { Reader } from "../sessions/reader.ts";
import type { SettingsFile } from "../store/settings-file.ts";
import { pollUntil } from "../support/clock.ts";
import { isRunning } from "../tmux/session.ts";

/** How long a start waits for the one before it, where they must not overlap. */
const LONE_START_MS = 20_000;
const TYPICAL_AGENT_BYTES = 400 * 1024 ** 2;

type Request = {
  session: SessionRef;
  /** None for a shell or another command. */
  agent: Agent | undefined;
  /** What it held when it last ran, if that is known. */
  lastBytes?: number | null;
  /** A person who asks for one session is never refused. */
  whenShort: "warn" | "refuse";
};

export class NoRoom extends Error {}

/** Every start and every wake passes here. */
export class Gate {
  readonly #settings: SettingsFile;
  readonly #reader: Reader;
  /** What is passing now holds no memory yet, and counts against what comes after it. */
  readonly #passing = new Set<{ handle: MachineHandle; bytes: number }>();
  readonly #latestLoneStarts = new WeakMap<MachineHandle, { session: SessionRef; at: number }>();

  constructor(settings: SettingsFile, reader: Reader) {
    this.#settings = settings;
    this.#reader = reader;
  }

  /** Calls `start` when it may go ahead, or throws `NoRoom`. Returns a warning if memory is short all the same. */
  async pass(handle: MachineHandle, request: Request, start: () => Promise<void>): Promise<string | null> {
    const { session, agent, lastBytes, whenShort } = request;
    const passing = { handle, bytes: agent ? (lastBytes ?? expectedBytes(handle, agent)) : 0 };
    const shortage = agent || whenShort === "refuse" ? this.forecast(handle, agent, passing.bytes) : null;
    this.#passing.add(passing);
    try {
      const warning = await shortage;
      if (warning && whenShort === "refuse")
        throw new NoRoom(`Memory would be short on ${handle.machine.label}.`);
      await (agent?.integration?.startsAlone ? this.#alone(handle, session, start) : start());
      return warning;
    } finally {
      this.#passing.delete(passing);
    }
  }

  /** Why one more start would leave the machine short, if it would. */
  async forecast(
    handle: MachineHandle,
    agent: Agent | undefined,
    bytes = agent ? expectedBytes(handle, agent) : 0,
  ): Promise<string | null> {
    let ahead = 0;
    for (const each of this.#passing) if (each.handle === handle) ahead += each.bytes;
    const { memory } = await handle.observer.readMemory();
    if (!memory || hasRoomFor(ahead + bytes, memory, this.#settings.values)) return null;
    return `${agent?.label ?? "It"} takes about ${formatBytes(bytes)}, which would leave ${handle.machine.label} short: ${formatBytes(memory.availableBytes)} is available.`;
  }

  /** Where two starts can damage each other's conversations, one waits until the one before it is up. */
  #alone(handle: MachineHandle, session: SessionRef, start: () => Promise<void>): Promise<void> {
    return handle.queue.run("lone starts", async () => {
      const latest = this.#latestLoneStarts.get(handle);
      const leftMs = latest ? latest.at + LONE_START_MS - performance.now() : 0;
      if (latest && leftMs > 0) await pollUntil(() => this.#hasSettled(handle, latest.session), leftMs, 500);
      await start().finally(() => this.#latestLoneStarts.set(handle, { session, at: performance.now() }));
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

/** The median of the sessions that run this agent now. */
function expectedBytes({ observer, tracker }: MachineHandle, { name }: Agent): number {
  const sizes = observer.sessions.flatMap(
    ({ run }) => (tracker.agentOf(run)?.agent.name === name && observer.memoryOf(run)) || [],
  );
  return sizes.sort((a, b) => a - b)[Math.floor(sizes.length / 2)] ?? TYPICAL_AGENT_BYTES;
}
