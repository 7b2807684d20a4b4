import { z } from "zod";
import { EndedConversation } from "./agents.ts";
import { Budget } from "./budget.ts";
import { Forward } from "./forwards.ts";
import { MachineStatus, Question } from "./machines.ts";
import { MemoryReading } from "./memory.ts";
import { MachineId } from "./names.ts";
import { Notice } from "./notices.ts";
import { WaitingPrompt } from "./prompts.ts";
import { Guests, Relay } from "./relays.ts";
import { SettingsState } from "./settings.ts";
import { SessionStatus } from "./status.ts";
import { Tokens } from "./tokens.ts";
import { Workspace } from "./workspace.ts";

/** State that is pushed once on subscribing, and again whenever it changes. */
export const topics = {
  workspace: Workspace,
  /** This machine is read every 30 s while anyone subscribes, and by every sweep. */
  memory: z.record(MachineId, MemoryReading),
  /** Of this machine, and of every machine that has a project. */
  budgets: z.record(MachineId, Budget),
  notices: z.array(Notice),
  /** On every machine: nodes in the order they were made, then sessions that have none. */
  sessions: z.array(SessionStatus),
  /** By project, with those of its nodes that have ended. */
  tokens: z.record(z.string(), Tokens),
  /** Those that no agent has taken yet, in their order. */
  prompts: z.array(WaitingPrompt),
  settings: SettingsState,
  /** This machine, and then every machine that has a project. */
  machines: z.array(MachineStatus),
  /** Subscribing is the offer to answer them. With no subscriber, ssh is refused. */
  questions: z.array(Question),
  /** In the order in which they were asked for. */
  forwards: z.array(Forward),
  /** Newest first. */
  ended: z.array(EndedConversation),
  /** In the order in which they were added. Their links are kept up while anyone subscribes. */
  relays: z.array(Relay),
  guests: Guests,
};

export type Topic = keyof typeof topics;
export type StateOf<Name extends Topic> = z.infer<(typeof topics)[Name]>;
