import { z } from "zod";
import { AgentName, ConversationId, Turn } from "./agents.ts";
import { Bytes } from "./memory.ts";
import { ProcessIdentity } from "./names.ts";

/** An agent of this user that runs in no session, an agent's shared daemon, or a background job of such a daemon. */
export const Outsider = ProcessIdentity.extend({
  kind: z.enum(["agent", "daemon", "job"]),
  agent: AgentName,
  label: z.string(),
  task: z.string().nullable(),
  folder: z.string().nullable(),
  /** Its terminal app, its editor or its tmux session. */
  where: z.string(),
  turn: Turn,
  /** Null unless it is known for sure. */
  conversation: ConversationId.nullable(),
  lastActiveAt: z.number().nullable(),
  /** With its MCP servers and all else below it. */
  memoryBytes: Bytes.nullable(),
  /** Its screen was read and understood, so a draft would have been seen. */
  isScreenSeen: z.boolean(),
  /** It was typed into a shell. Otherwise its terminal may close with it. */
  hasShell: z.boolean(),
  importable: z.boolean(),
  /** Why it is not. */
  reason: z.string().nullable(),
});
export type Outsider = z.infer<typeof Outsider>;
