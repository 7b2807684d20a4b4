import { formatBytes } from "../../protocol/format.ts";
import { hasRoomFor } from "../policy/pressure.ts";
import type { MachineHandle } from "../sessions/machines.ts";
import { statusesOn } from "../sessions/status.ts";
import type { Core } from "../supervisor/core.ts";

const TYPICAL_AGENT_BYTES = 400 * 1024 ** 2;

/** The median of the sessions that run this agent now. */
export function expectedAgentBytes(core: Core, handle: MachineHandle, agentName: string): number {
  const sizes = statusesOn(core, handle).flatMap(
    ({ agent, memoryBytes }) => (agent?.name === agentName && memoryBytes) || [],
  );
  return sizes.sort((a, b) => a - b)[Math.floor(sizes.length / 2)] ?? TYPICAL_AGENT_BYTES;
}

export async function whyAgentWillNotFit(
  core: Core,
  handle: MachineHandle,
  agentName: string,
): Promise<string | null> {
  const { memory } = await handle.observer.readMemory();
  const bytes = expectedAgentBytes(core, handle, agentName);
  if (!memory || hasRoomFor(bytes, memory, core.settings.values)) return null;
  const { label } = core.agents.named(agentName);
  return `${label} takes about ${formatBytes(bytes)}, which would leave ${handle.machine.label} short: ${formatBytes(memory.availableBytes)} is available.`;
}
