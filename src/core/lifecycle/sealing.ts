import { identityKey } from "../../protocol/identity.ts";
import { reasonOf } from "../../protocol/reply.ts";
import type { RunningAgent } from "../agents/running-agent.ts";
import { type Machine, stillRunning } from "../machine/machine.ts";
import { seal, sealEnvironmentOf } from "../machine/vault.ts";
import type { Resumption } from "../store/resumption.ts";

export type Sealing = Pick<Resumption, "secrets" | "missing">;

/** `without` is a pattern for the variables that are left out. */
export async function sealSecrets(
  machine: Machine,
  { agent, found, invocation }: RunningAgent,
  without?: string,
): Promise<Sealing> {
  if (!invocation) return {};
  try {
    const environment = await sealEnvironmentOf(machine, found.outermost.pid, without);
    if ((await stillRunning(machine, [found.outermost])).length === 0) throw new Error("It has ended.");
    const sealed = await seal(machine, JSON.stringify(invocation));
    return { secrets: { invocation: sealed, environment, process: identityKey(found.row) } };
  } catch (error) {
    return {
      missing: `The arguments and variables of ${agent.label} could not be sealed. ${reasonOf(error)}`,
    };
  }
}
