import { z } from "zod";
import { describeIssues } from "./issues.ts";
import { LIMITS, TOO_LARGE } from "./limits.ts";
import { Destination } from "./machines.ts";
import { Cells } from "./operations/profile.ts";
import { type Access, Pass } from "./relays.ts";
import type { Reply } from "./reply.ts";
import type { EmojiJoining } from "./terminals.ts";
import { type Topic, topics } from "./topics.ts";

const stream = z.int();
const Input = z.string().max(LIMITS.inputLength, `is longer than ${LIMITS.inputLength} characters`);

const ClientKind = z.enum(["window", "daemon", "command"]);
export type ClientKind = z.infer<typeof ClientKind>;

/** Where a command runs, by which an agent's is told from a person's. `isAgent`: its variables, or its job, say so. */
const Origin = z.object({
  pid: z.int(),
  run: z.string().optional(),
  pane: z.string().optional(),
  isAgent: z.boolean(),
});
export type Origin = z.infer<typeof Origin>;

export const ClientMessage = z.discriminatedUnion("type", [
  // Every version must be able to read another's hello, or it could not say that they differ.
  z.object({
    type: z.literal("hello"),
    version: z.int(),
    release: z.string().max(100).catch("0.1.0"),
    kind: ClientKind.catch("command"),
    origin: Origin.optional().catch(undefined),
    pass: Pass.optional(),
  }),
  /** Before the hello, which is then for the Moorage at that destination, as is all that follows. */
  z.object({ type: z.literal("carry"), destination: Destination }),
  /** Before the hello, from the process that carries this client to a supervisor in another. */
  z.object({ type: z.literal("via"), pid: z.int().positive() }),
  /** From a daemon, which claims sessions only while these keep coming. */
  z.object({ type: z.literal("heartbeat") }),
  /** From a window that is being closed on purpose. Its claims go at once. */
  z.object({ type: z.literal("leave") }),
  z.object({ type: z.literal("call"), id: z.int(), name: z.string(), input: z.unknown() }),
  /** Asks that call to do no more than it has begun. */
  z.object({ type: z.literal("stop"), id: z.int() }),
  z.object({ type: z.literal("subscribe"), topic: z.enum(Object.keys(topics) as Topic[]) }),
  /** That many more characters of the supervisor's messages were read. */
  z.object({ type: z.literal("read"), length: z.int().nonnegative() }),
  z.object({ type: z.literal("input"), stream, data: Input }),
  /** The user knows of the gap, and keys are to be taken again. */
  z.object({ type: z.literal("resume"), stream }),
  z.object({ type: z.literal("resize"), stream, cols: Cells, rows: Cells }),
  z.object({ type: z.literal("ack"), stream, length: z.int().nonnegative() }),
  /** What was typed before it is still delivered. */
  z.object({ type: z.literal("detach"), stream }),
]);
export type ClientMessage = z.infer<typeof ClientMessage>;

/** Returns a sentence if the text is no message. */
export function readClientMessage(text: string): ClientMessage | string {
  if (text.length > LIMITS.messageBytes) return TOO_LARGE;
  try {
    const parsed = ClientMessage.safeParse(JSON.parse(text));
    return parsed.success ? parsed.data : `A message was malformed. ${describeIssues(parsed.error)}`;
  } catch {
    return "A message was not JSON.";
  }
}

/** In place of a hello, to the process that carries a window. It closes the channel when done, or refuses. */
export const RestartRequest = z.object({
  type: z.literal("restart"),
  protocol: z.int(),
  release: z.string().max(100),
});
export type RestartRequest = z.infer<typeof RestartRequest>;

/**
 * `elsewhere`: the session lives, but another program detached us. Attaching again is up to the user.
 * `gone`: the node's state tells the rest. `failed`: the attach client died, or could not start.
 */
export const StreamEnd = z.enum(["elsewhere", "gone", "failed"]);
export type StreamEnd = z.infer<typeof StreamEnd>;

export type SupervisorMessage =
  | { type: "welcome"; access: Access }
  /** The connection closes after it, and trying again will not help until the cause is mended. */
  | { type: "refused"; reason: string }
  | { type: "reply"; id: number; reply: Reply }
  /** A part of the output, ahead of the reply. */
  | { type: "progress"; id: number; part: object }
  | { type: "state"; topic: Topic; state: unknown }
  /** To a window: show that node, its own or that relay's, and give it the keyboard. */
  | { type: "focus"; nodeId: string; relay?: string }
  /** The size that another has given the session. Null once it has this stream's own again. */
  | { type: "sized"; stream: number; size: { cols: number; rows: number } | null }
  | { type: "emoji"; stream: number; joining: EmojiJoining }
  | { type: "output"; stream: number; data: string }
  /** Once for each typed input: it has arrived, or a gap was reported before this. */
  | { type: "settled"; stream: number }
  /** Something typed may not have arrived, so nothing typed after it will, until `resume`. */
  | { type: "gap"; stream: number }
  | { type: "closed"; stream: number; why: StreamEnd };
