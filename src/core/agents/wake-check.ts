import { reasonOf } from "../../protocol/reply.ts";
import type { Machine } from "../machine/machine.ts";
import { assertCanKeep } from "../machine/vault.ts";
import type { Invocation } from "../store/resumption.ts";
import { runScript } from "../support/programs.ts";
import type { Agent, AgentProcess, Transcript } from "./agent.ts";
import { programIsThere } from "./launch.ts";

export type WakeCheck = {
  transcript: Transcript | null;
  /** Why a wake would fail, as a sentence. */
  obstacle: string | null;
  /** The check itself did, so it says nothing of the agent. */
  hasFailed: boolean;
  /** The obstacle is its machine's, and so the same for every agent there. */
  isUnkeepable?: boolean;
};

type Subject = {
  agent: Agent;
  process: AgentProcess;
  invocation: Invocation;
  conversation: string | null;
  /** Its `PATH`. */
  path: string;
  /** Whether the user's login shell finds it. */
  isInstalled(agent: Agent): Promise<boolean>;
};

async function findObstacle(machine: Machine, { agent, process, invocation, path, isInstalled }: Subject) {
  const script = `cd -- "$1" 2>/dev/null || { echo folder; exit; }; PATH=$2; ${programIsThere(invocation)} || echo program`;
  const [missing, unkeepable] = await Promise.all([
    runScript(machine, script, [process.folder, path], 5000),
    assertCanKeep(machine).then(() => null, reasonOf),
  ]);
  if (missing.includes("folder"))
    return { obstacle: `Its folder ${process.folder} no longer exists, so it could not be resumed.` };
  if (missing.includes("program") && (invocation.isWrapped || !(await isInstalled(agent))))
    return {
      obstacle: `${agent.label} is no longer where it was started from, and your shell finds no other, so it could not be resumed.`,
    };
  const obstacle = unkeepable && `What a wake needs cannot be kept on ${machine.label}. ${unkeepable}`;
  return { obstacle, isUnkeepable: unkeepable !== null };
}

/** All that can be known beforehand of whether a wake would succeed. */
async function checkWake(machine: Machine, subject: Subject): Promise<WakeCheck> {
  const { agent, process, conversation } = subject;
  try {
    const [transcript = null, found] = await Promise.all([
      conversation ? agent.integration?.transcript(machine, process, conversation) : null,
      findObstacle(machine, subject),
    ]);
    return { transcript, ...found, hasFailed: false };
  } catch (error) {
    return {
      transcript: null,
      obstacle: `Its transcript could not be checked. ${reasonOf(error)}`,
      hasFailed: true,
    };
  }
}

/** One agent's latest check, which holds for the conversation that it was made in. */
export class LastCheck {
  #latest: (WakeCheck & { conversation: string | null }) | null = null;
  #outputAt: number | null = null;

  of(conversation: string | null): WakeCheck | null {
    return this.#latest?.conversation === conversation ? this.#latest : null;
  }

  async make(machine: Machine, subject: Subject): Promise<void> {
    this.#latest = { conversation: subject.conversation, ...(await checkWake(machine, subject)) };
  }

  forget(): void {
    this.#latest = null;
  }

  /** A check that failed is made again, and so is one that found no transcript before the agent last printed. */
  isDueAgain(conversation: string | null, lastOutputAt: number): boolean {
    const check = this.of(conversation);
    if (!check || (check.transcript && !check.obstacle)) return false;
    const isDue = check.hasFailed || lastOutputAt !== this.#outputAt;
    this.#outputAt = lastOutputAt;
    return isDue;
  }
}
