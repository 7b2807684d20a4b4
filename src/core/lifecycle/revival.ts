import { reasonOf } from "../../protocol/reply.ts";
import type { Agent, Integration, Transcript } from "../agents/agent.ts";
import { returningCommand } from "../agents/launch.ts";
import { recognise } from "../agents/recognise.ts";
import { putCopyBack, renew } from "../agents/transcript-copies.ts";
import type { Machine } from "../machine/machine.ts";
import { unseal } from "../machine/vault.ts";
import { assertHomeWritable } from "../machine/writable.ts";
import { type Invocation, type Resumption, withoutSecrets } from "../store/resumption.ts";
import type { Command } from "../tmux/launcher.ts";
import { releasedInvocation } from "./keepsakes.ts";

/** One agent's way back, and what it must be found as afterwards. */
export type Revived = {
  command: Command;
  agent: Agent;
  /** Null where that is a new one. */
  conversation: string | null;
  mode: string | null;
  hasTurns: boolean;
  warnings: string[];
};

type Circumstances = {
  nodeId: string;
  /** Moorage put it to sleep, and so saw its last moment. */
  wasSlept: boolean;
  movedTo: string | null;
  keyFile: string;
};

const BY_HAND = 'Wake it as a shell, with "moorage wake --shell", and start it there by hand.';

async function openInvocation(
  machine: Machine,
  agent: Agent,
  resumption: Resumption,
): Promise<Invocation | null> {
  const text = resumption.secrets && (await unseal(machine, resumption.secrets.invocation));
  if (text === null)
    throw new Error(
      `The arguments and variables of ${agent.label} were sealed with a key that ${machine.label} no longer has. ${BY_HAND}`,
    );
  const invocation: Invocation | null = text ? JSON.parse(text) : releasedInvocation(resumption);
  return (
    invocation && {
      ...invocation,
      isWrapped:
        invocation.isWrapped &&
        recognise([agent], { name: "", argv: invocation.launcher })?.args.length !== 0,
    }
  );
}

async function findTranscript(
  machine: Machine,
  integration: Integration,
  resumption: Resumption,
  nodeId: string,
) {
  const { conversation } = resumption;
  if (!conversation) return null;
  const found = await integration.transcript(machine, resumption, conversation);
  if (!integration.cleansUp) return found;
  if (found) return renew(machine, found.paths).then(() => found);
  await putCopyBack(machine, nodeId, conversation).catch(async (error) => {
    const cause = await assertHomeWritable(machine).then(() => reasonOf(error), reasonOf);
    throw new Error(`Its transcript is gone, and the copy that is kept could not be put back. ${cause}`);
  });
  return integration.transcript(machine, resumption, conversation);
}

/** After a crash either may be the later, so the narrower counts. */
function modeOf(
  { modes }: Integration,
  seen: string | null,
  transcript: Transcript | null,
  wasSlept: boolean,
) {
  const recorded = transcript?.mode ?? null;
  if (!modes) return recorded ?? seen;
  return (!wasSlept && modes.find((mode) => mode === seen || mode === recorded)) || seen || recorded;
}

/** Throws, and starts nothing, unless the agent can come back as it was. */
export async function revive(
  machine: Machine,
  agent: Agent,
  resumption: Resumption,
  { nodeId, wasSlept, movedTo, keyFile }: Circumstances,
): Promise<Revived> {
  const { integration, label } = agent;
  if (!integration) throw new Error(`The settings no longer tell how to resume ${label}. ${BY_HAND}`);
  if (resumption.missing) throw new Error(`${resumption.missing} ${BY_HAND}`);
  const [invocation, transcript] = await Promise.all([
    openInvocation(machine, agent, resumption),
    findTranscript(machine, integration, resumption, nodeId),
  ]);
  if (!transcript && !resumption.isFresh)
    throw new Error(
      resumption.conversation
        ? `${label} no longer has the transcript of the conversation ${resumption.conversation}, and no copy of it was kept.`
        : `${label} ran here, but which conversation it had is not known. ${BY_HAND}`,
    );
  if (transcript && movedTo) await integration.carryOver?.(machine, resumption, transcript, movedTo);

  const conversation = transcript && resumption.conversation;
  const mode = invocation && modeOf(integration, resumption.mode ?? null, transcript, wasSlept);
  const environment = resumption.secrets?.environment ?? null;
  const command = returningCommand(agent, {
    place: resumption,
    invocation,
    environment,
    keyFile,
    conversation,
    paths: transcript?.paths ?? [],
    mode,
    movedTo,
  });
  const mayHaveMissedTurns = !conversation && !resumption.conversation && !wasSlept;
  const warnings = [
    mayHaveMissedTurns &&
      `${label} had had no turn when Moorage last saw it, so it starts fresh. Any later conversation is among the project's.`,
    invocation?.variables &&
      `Version 0.1.0 kept only some of the flags and variables of ${label}, so it may now lack some, such as a list of denied tools.`,
  ].flatMap((warning) => warning || []);
  return {
    command,
    agent,
    conversation: movedTo && integration.forksWhenMoved ? null : conversation,
    mode,
    hasTurns: transcript !== null,
    warnings,
  };
}

/** A conversation that is asked for by itself needs no more than its id, so it is started as typed if the rest is lost. */
export async function asResumable(machine: Machine, resumption: Resumption): Promise<Resumption> {
  const { secrets, missing } = resumption;
  const isLost = missing || (secrets && (await unseal(machine, secrets.invocation)) === null);
  return isLost ? withoutSecrets(resumption) : resumption;
}
