import { z } from "zod";
import { LIMITS } from "./limits.ts";
import { Cells } from "./operations.ts";
import type { Reply } from "./reply.ts";
import { type Topic, topics } from "./topics.ts";

const stream = z.int();
const Input = z.string().max(LIMITS.inputLength, `is longer than ${LIMITS.inputLength} characters`);

const ClientKind = z.enum(["window", "daemon", "command"]);
export type ClientKind = z.infer<typeof ClientKind>;

export const ClientMessage = z.discriminatedUnion("type", [
  // A kind from a later version must not hide the message about versions.
  z.object({ type: z.literal("hello"), version: z.int(), kind: ClientKind.catch("command") }),
  /** Before the hello, from the process that carries this client to a supervisor in another. */
  z.object({ type: z.literal("via"), pid: z.int().positive() }),
  /** From a daemon, which claims sessions only while these keep coming. */
  z.object({ type: z.literal("heartbeat") }),
  /** From a window that is being closed on purpose. Its claims go at once. */
  z.object({ type: z.literal("leave") }),
  z.object({ type: z.literal("call"), id: z.int(), name: z.string(), input: z.unknown() }),
  z.object({ type: z.literal("subscribe"), topic: z.enum(Object.keys(topics) as Topic[]) }),
  z.object({ type: z.literal("input"), stream, data: Input }),
  z.object({ type: z.literal("resize"), stream, cols: Cells, rows: Cells }),
  z.object({ type: z.literal("ack"), stream, length: z.int().nonnegative() }),
  z.object({ type: z.literal("detach"), stream }),
]);
export type ClientMessage = z.infer<typeof ClientMessage>;

/**
 * `elsewhere`: the session lives, but another program detached us. Attaching again is up to the user.
 * `gone`: the node's state tells the rest. `failed`: the attach client died, or could not start.
 */
export type StreamEnd = "elsewhere" | "gone" | "failed";

export type SupervisorMessage =
  | { type: "welcome" }
  /** The connection closes after it, and trying again will not help until the cause is mended. */
  | { type: "refused"; reason: string }
  | { type: "reply"; id: number; reply: Reply }
  | { type: "state"; topic: Topic; state: unknown }
  /** To a window: show that node, and give it the keyboard. */
  | { type: "focus"; nodeId: string }
  | { type: "output"; stream: number; data: string }
  | { type: "closed"; stream: number; why: StreamEnd };
