import { z } from "zod";
import { Presence, Turn } from "./agents.ts";
import { Bytes, Memory } from "./memory.ts";
import { Id, ProcessIdentity, RunId, SessionName, SessionRef, Socket } from "./names.ts";
import { Outsider } from "./outside.ts";
import { FreeStep, Verdict } from "./verdicts.ts";

const Ports = z.array(z.int()).nullable();

export const Process = ProcessIdentity.extend({
  parentPid: z.int(),
  /** The command line, with what looks like a secret masked. */
  command: z.string(),
  /** What copies of one program have in common: `node …/bin/mcp-server` gives `mcp-server`. */
  program: z.string(),
  memoryBytes: Bytes.nullable(),
  startedAt: z.number(),
  ports: Ports,
  /** No longer below a pane, as after `nohup`, `setsid` or a double fork. */
  leftTree: z.boolean(),
  /** Why ending it may harm others. It goes only if a person picks it, and never with the rest. */
  doubt: z.string().nullable(),
});
export type Process = z.infer<typeof Process>;

/** Started in a session, but serving more than it. It is left running, with all below it. */
export const SharedService = z.object({
  pid: z.int(),
  command: z.string(),
  kind: z.string(),
  ports: z.array(z.int()),
});
export type SharedService = z.infer<typeof SharedService>;

export const Claim = z.enum(["node", "other-app", "orphan", "unknown"]);
export type Claim = z.infer<typeof Claim>;

export const Session = z.object({
  name: SessionName,
  socket: Socket,
  ref: SessionRef,
  title: z.string().nullable(),
  project: z.string().nullable(),
  claim: Claim,
  nodeId: Id.nullable(),
  attached: z.boolean(),
  /** tmux still has it, but all its panes have exited. */
  exited: z.boolean(),
  /** What ending it gives back. */
  memoryBytes: Bytes.nullable(),
  /** The plain sum that `ps` would give. */
  rssBytes: Bytes.nullable(),
  swapBytes: Bytes.nullable(),
  /** Every process but the panes' own shells. */
  childCount: z.int().nullable(),
  /** False only when it is known that no more than an idle shell runs. */
  busy: z.boolean(),
  lastActiveAt: z.number().nullable(),
  agent: Presence.nullable(),
  /** Null with no agent. */
  turn: Turn.nullable(),
  ports: Ports,
  processes: z.array(Process).nullable(),
  sharedServices: z.array(SharedService),
  /** What the reaper would do with it now, and why it is kept or when it may sleep. */
  verdict: Verdict,
  /** Why an unforced sleep would be refused. */
  sleepRefusal: z.string().nullable(),
});
export type Session = z.infer<typeof Session>;

export const Stray = Process.extend({
  /** The name of the session that it came from. */
  session: z.string(),
  /** What its user called that session, if it was ours. */
  title: z.string().nullable(),
  /** Tells apart two ended sessions of one name. */
  run: RunId,
  /** That session was this profile's. */
  ours: z.boolean(),
});
export type Stray = z.infer<typeof Stray>;

/** The parts add up to the memory in use, unless `otherBytes` would have to be negative. */
export const Breakdown = z.object({
  sessionBytes: Bytes,
  strayBytes: Bytes,
  /** Null if those could not be read. They are then within `otherBytes`. */
  outsideBytes: Bytes.nullable(),
  tmuxBytes: Bytes,
  moorageBytes: Bytes,
  otherBytes: Bytes,
});
export type Breakdown = z.infer<typeof Breakdown>;

export const Sweep = z.object({
  /** The machine's label. */
  machine: z.string(),
  memory: Memory.nullable(),
  /** Why memory counts as short, if it does. */
  pressure: z.string().nullable(),
  /** Largest first. */
  sessions: z.array(Session),
  strays: z.array(Stray).nullable(),
  /** These outlived their session too, and serve others. */
  services: z.array(Stray),
  /** Largest first. */
  outside: z.array(Outsider).nullable(),
  breakdown: Breakdown.nullable(),
  warnings: z.array(z.string()),
  sweptAt: z.number(),
});
export type Sweep = z.infer<typeof Sweep>;

export const Survivor = z.object({ pid: z.int().positive(), command: z.string(), why: z.string() });
export type Survivor = z.infer<typeof Survivor>;

/** What an ending verified to be gone, and what it left. */
export const Receipt = z.object({
  ended: z.array(z.object({ name: z.string(), socket: Socket })),
  endedProcesses: z.array(z.object({ pid: z.int(), command: z.string() })),
  freedBytes: Bytes.nullable(),
  survivors: z.array(Survivor),
  warnings: z.array(z.string()),
});
export type Receipt = z.infer<typeof Receipt>;

export const FreeOutcome = z.object({
  step: FreeStep,
  reply: z.discriminatedUnion("ok", [
    Receipt.extend({ ok: z.literal(true) }),
    z.object({ ok: z.literal(false), reason: z.string() }),
  ]),
});
export type FreeOutcome = z.infer<typeof FreeOutcome>;
