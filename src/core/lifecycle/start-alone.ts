import type { SessionRef } from "../../protocol/names.ts";
import type { Agent } from "../agents/agent.ts";
import { isRunning } from "../machine/snapshot.ts";
import type { MachineHandle } from "../sessions/machines.ts";
import { CHEAP, findSession } from "../sessions/observer.ts";
import type { Core } from "../supervisor/core.ts";
import { pollUntil } from "../support/poll.ts";

/** How long an agent is given to come up. */
export const START_WAIT_MS = 20_000;

const latestStarts = new WeakMap<MachineHandle, { session: SessionRef; at: number }>();

/** Whether a session's agent has told its turn, or can no longer do so. */
async function hasSettled({ observer, tracker }: MachineHandle, ref: SessionRef): Promise<boolean> {
  const session = findSession((await observer.observe(CHEAP)).listings, ref);
  await tracker.refresh();
  const turn = tracker.agentOf(ref.life)?.turn ?? "unknown";
  return !isRunning(session) || turn !== "unknown";
}

/** Where two starts can damage each other's conversations, one waits until the one before it is up. */
export function startInTurn(
  core: Core,
  agent: Agent | undefined,
  session: SessionRef,
  start: () => Promise<unknown>,
): Promise<unknown> {
  if (!agent?.integration?.startsAlone) return start();
  const handle = core.machines.get(session.machine);
  return core.sessionQueue.run(`lone starts on ${session.machine}`, async () => {
    const latest = latestStarts.get(handle);
    const leftMs = latest ? latest.at + START_WAIT_MS - performance.now() : 0;
    if (latest && leftMs > 0) await pollUntil(() => hasSettled(handle, latest.session), leftMs, 500);
    try {
      await start();
    } finally {
      latestStarts.set(handle, { session, at: performance.now() });
    }
  });
}
