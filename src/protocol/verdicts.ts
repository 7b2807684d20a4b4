import { z } from "zod";
import { Bytes } from "./memory.ts";
import { MachineId, ProcessIdentity, SessionRef, Socket } from "./names.ts";
import { Outsider } from "./outside.ts";

export const Verdict = z.object({
  action: z.enum(["sleep", "keep"]),
  reason: z.string(),
});
export type Verdict = z.infer<typeof Verdict>;

export const NamedVerdict = Verdict.extend({
  name: z.string(),
  title: z.string().nullable(),
  ref: SessionRef,
});
export type NamedVerdict = z.infer<typeof NamedVerdict>;

const Step = z.object({ name: z.string(), title: z.string(), bytes: Bytes, ticked: z.boolean() });

/** One thing that could be done to free memory. A stray's `name` is that of the session that it came from, and an outside agent's is where it runs. */
export const FreeStep = z.discriminatedUnion("action", [
  Step.extend({ action: z.literal("sleep"), session: SessionRef, idleMs: z.number() }),
  Step.extend({
    action: z.literal("end"),
    processes: z.array(ProcessIdentity),
    /** The title of the session that they came from. */
    origin: z.string().nullable(),
    commands: z.array(z.string()),
    ports: z.array(z.int()),
  }),
  Step.extend({ action: z.literal("import"), agent: Outsider }),
]);
export type FreeStep = z.infer<typeof FreeStep>;

/** An agent that a free plan does not offer. */
export const LeftAlone = z.object({
  session: SessionRef,
  title: z.string(),
  bytes: Bytes.nullable(),
  reason: z.string(),
});
export type LeftAlone = z.infer<typeof LeftAlone>;

export const LogEvent = z.object({
  at: z.number(),
  /** `lost`: sessions ended without us, as when a tmux server dies. `exit`: its shell or command did. `restore`: of a node or of the profile. */
  action: z.enum([
    "sleep",
    "wake",
    "end",
    "pause",
    "continue",
    "lost",
    "exit",
    "out-of-memory",
    "keep",
    "warning",
    "restore",
    "crash",
    "undelivered",
    "allow",
    "deny",
    // These are told to whoever follows the log, and not stored.
    "working",
    "needs-you",
    "finished",
  ]),
  machine: MachineId,
  /** Only for a session that is not on its machine's usual socket. */
  socket: Socket.optional(),
  name: z.string(),
  title: z.string().nullable(),
  by: z.string(),
  reason: z.string(),
  /** What it gave back. */
  bytes: Bytes.nullable(),
});
export type LogEvent = z.infer<typeof LogEvent>;

/** A point holds until the next one. Null means that the session was not running, or not measured. */
export const Points = z.array(z.tuple([z.number(), Bytes.nullable()]));
export type Points = z.infer<typeof Points>;
