import { z } from "zod";
import { Id } from "./names.ts";

export const AgentName = z.string().min(1).max(64);
export const ConversationId = z.string().regex(/^\w[\w-]{0,99}$/, "is not a conversation's id");

export const Turn = z.enum(["working", "needs-you", "idle", "unknown"]);
export type Turn = z.infer<typeof Turn>;

/** The agent process that is in front in a session. */
export const Presence = z.object({
  name: AgentName,
  label: z.string(),
  pid: z.int(),
  /** Null unless it is known for sure. */
  conversation: ConversationId.nullable(),
  /** Why it could not be resumed after a sleep, as a sentence. Null if it could. */
  unresumable: z.string().nullable(),
});
export type Presence = z.infer<typeof Presence>;

export const InstalledAgent = z.object({ name: AgentName, label: z.string() });
export type InstalledAgent = z.infer<typeof InstalledAgent>;

export const Conversation = z.object({
  agent: AgentName,
  label: z.string(),
  id: ConversationId,
  title: z.string().nullable(),
  updatedAt: z.number(),
  /** A process has it open, or is starting to. */
  live: z.boolean(),
  /** The node that has it, live or asleep. */
  nodeId: Id.nullable(),
});
export type Conversation = z.infer<typeof Conversation>;

/** A conversation whose agent or node has ended. `title` is the node's. */
export const EndedConversation = Conversation.pick({
  agent: true,
  label: true,
  id: true,
  title: true,
}).extend({
  project: z.string(),
  endedAt: z.number(),
});
export type EndedConversation = z.infer<typeof EndedConversation>;

/** Ends the reason of a wake that did not find its folder. */
export const FOLDER_MAY_HAVE_MOVED = 'If it has moved, point to it with "moorage wake --cwd".';
