import { z } from "zod";
import { ChangeSize } from "./changes.ts";
import { Id } from "./names.ts";
import { Session } from "./sessions.ts";
import { Tokens } from "./tokens.ts";

/** Who is responsible for a session. `canWrite` is a fact of its own: owning is not writing. */
export const Owner = z.object({
  kind: z.enum(["window", "daemon"]),
  pid: z.int(),
  basis: z.enum(["holds", "workspace", "daemon"]),
  canWrite: z.boolean(),
});
export type Owner = z.infer<typeof Owner>;

/** A live session, or a node that is asleep. `memoryBytes` is from the last sample or sweep. */
export const SessionStatus = Session.pick({
  name: true,
  ref: true,
  title: true,
  project: true,
  claim: true,
  nodeId: true,
  exited: true,
  agent: true,
  turn: true,
  lastActiveAt: true,
  memoryBytes: true,
}).extend({
  projectId: Id.nullable(),
  /** The machine's label. */
  machine: z.string(),
  asleep: z.boolean(),
  /** Its machine or its tmux does not answer, so all of this is as it was last seen. */
  unreachable: z.boolean(),
  watched: z.boolean(),
  /** What happened while nobody saw it. It is cleared once someone does. An `alert` is a bell, or a program's notification with its `text`. */
  unread: z
    .object({
      kind: z.enum(["needs-you", "finished", "crashed", "alert"]),
      at: z.number(),
      text: z.string().max(1000).optional(),
    })
    .nullable(),
  /** When its agent was found to have died in a turn, until one runs there again. */
  crashedAt: z.number().nullable(),
  /** Its agent is coming up, and would lose what is typed. */
  isAgentStarting: z.boolean(),
  /** How many prompts its agent has not taken yet. */
  queued: z.int(),
  /** The name of the node whose agent started it. */
  parent: z.string().nullable(),
  folder: z.string().nullable(),
  conversation: z.string().nullable(),
  /** Its conversation's title, or else the start of its first prompt. */
  task: z.string().nullable(),
  /** The start of what it asks, or else of its last turn's reply. */
  gist: z.string().nullable(),
  /** Of every conversation that the node has had. */
  tokens: Tokens.nullable(),
  branch: z.string().nullable(),
  /** As they were when its turn last ended, or when they were last looked at. */
  changes: ChangeSize.nullable(),
  /** The folder of the worktree that Moorage made for it. */
  worktree: z.string().nullable(),
  workingSince: z.number().nullable(),
  /** While it is asleep or crashed, the name of the agent that a wake resumes. */
  resumes: z.string().nullable(),
  /** It will be put to sleep when its turn and its jobs end. */
  finishing: z.boolean(),
  /** When we learned that the kernel had killed one of its processes for memory, until that is dismissed. */
  outOfMemoryAt: z.number().nullable(),
});
export type SessionStatus = z.infer<typeof SessionStatus>;

/** What "Sleep idle" or "Sleep all" does with one session. Closing is putting to sleep. */
export const Closing = SessionStatus.pick({ ref: true, title: true, machine: true }).extend({
  action: z.enum(["close", "defer", "keep"]),
  reason: z.string(),
});
export type Closing = z.infer<typeof Closing>;
