import { z } from "zod";
import { LIMITS } from "../limits.ts";
import { Bytes } from "../memory.ts";
import { Id, MachineId, ProcessIdentity, SessionName, SessionRef, Socket } from "../names.ts";
import { FreeOutcome, Receipt, Session } from "../sessions.ts";
import { Closing } from "../status.ts";
import { FreeStep, LeftAlone, NamedVerdict } from "../verdicts.ts";
import { operation } from "./operation.ts";

const Processes = z.array(ProcessIdentity).max(LIMITS.processes);

/** Members to leave running, and members with a doubt to end all the same. */
export const Choice = { spare: Processes.optional(), despiteDoubt: Processes.optional() };

const Verdicts = { verdicts: z.array(NamedVerdict), warnings: z.array(z.string()) };

export const sessionOperations = {
  "session.find": operation(
    "read",
    "Turns an exact name into the one session, or sleeping node, that has it. `orTitle` tries titles next.",
    { machine: MachineId, name: SessionName, socket: Socket.optional(), orTitle: z.boolean().optional() },
    {
      session: SessionRef,
      nodeId: Id.nullable(),
      title: z.string().nullable(),
      worktree: z.string().nullable(),
    },
  ),
  "session.focus": operation(
    "write",
    "Has the window that owns a session show it.",
    { session: SessionRef },
    {},
  ),
  "session.markRead": operation(
    "write",
    "Clears the unread mark of that time, and not a later one.",
    { session: SessionRef, at: z.number() },
    {},
  ),
  "session.preview": operation(
    "read",
    "Looks sessions up afresh for a confirmation. Those that are gone are left out.",
    { sessions: z.array(SessionRef).max(LIMITS.nodes) },
    { sessions: z.array(Session) },
  ),
  "session.end": operation(
    "write",
    "Ends a session with its members, less `spare`, and removes its node, even if the session was gone. `undoable` keeps the node for `node.restore`.",
    { session: SessionRef, ...Choice, undoable: z.boolean().optional() },
    Receipt.shape,
  ),
  "session.sleep": operation(
    "write",
    "Saves all that a wake needs, and ends the session. Unless forced, it refuses if work would be lost. An orphan is adopted first.",
    { session: SessionRef, force: z.boolean().optional() },
    Receipt.shape,
  ),
  "session.adopt": operation(
    "write",
    "Gives an orphan a node: in that project, or else in the one whose folder holds the session's.",
    { session: SessionRef, projectId: Id.optional() },
    { nodeId: Id, projectId: Id },
  ),

  "process.end": operation(
    "write",
    "Ends processes by identity, each only if it is still what the user was shown. `strays` also ends the strays below them, and leaves those with a doubt unless they were `named`. `members` ends processes of live sessions, each one alone.",
    {
      machine: MachineId,
      kind: z.enum(["strays", "members"]),
      processes: Processes,
      spare: Choice.spare,
      named: z.boolean().optional(),
    },
    Receipt.shape,
  ),
  "process.cpu": operation(
    "read",
    "Watches processes for half a second. 100 is one whole core. Those that are gone are left out.",
    { machine: MachineId, processes: Processes },
    { usage: z.array(z.object({ pid: z.int(), percent: z.number() })) },
  ),
  "process.find": operation(
    "read",
    "Turns the pid of a member or a stray into its identity, and tells what a pause would do besides.",
    { machine: MachineId, pid: z.int().positive() },
    { process: ProcessIdentity, command: z.string(), pauseTerms: z.string().nullable() },
  ),
  "process.pause": operation(
    "write",
    "Stops or continues one member or stray.",
    { machine: MachineId, process: ProcessIdentity, paused: z.boolean() },
    {},
  ),

  "reaper.verdicts": operation(
    "read",
    "What a pass of the reaper would do with each session, and why.",
    { machine: MachineId },
    Verdicts,
  ),
  "reaper.run": operation(
    "write",
    "Runs one pass of the reaper, and tells what it did.",
    { machine: MachineId },
    Verdicts,
  ),

  "free.plan": operation(
    "read",
    "Every safe step to free memory, with those ticked that reach `bytes`. `expectedBytes` is their sum.",
    { machine: MachineId, bytes: z.number().positive(), includeStrays: z.boolean().optional() },
    {
      steps: z.array(FreeStep),
      expectedBytes: Bytes,
      shortfall: z.string().nullable(),
      leftAlone: z.array(LeftAlone),
      warnings: z.array(z.string()),
    },
  ),
  "free.run": operation(
    "write",
    "Carries out steps of a plan, and judges each again. Each outcome also comes as progress. A stop skips the steps not yet begun.",
    { machine: MachineId, steps: z.array(FreeStep).max(LIMITS.processes) },
    { outcomes: z.array(FreeOutcome) },
  ),

  "closing.plan": operation(
    "read",
    "What Sleep idle or Sleep all would do with each live node. `idle` defers nothing.",
    { which: z.enum(["idle", "all"]) },
    { closings: z.array(Closing) },
  ),
  "closing.run": operation(
    "write",
    "Judges those sessions again, and tells what it did with each.",
    { which: z.enum(["idle", "all"]), sessions: z.array(SessionRef).max(LIMITS.nodes) },
    { closings: z.array(Closing) },
  ),
  "closing.cancel": operation(
    "write",
    "Takes the finishing mark off these sessions.",
    { sessions: z.array(SessionRef).max(LIMITS.nodes) },
    {},
  ),
};
