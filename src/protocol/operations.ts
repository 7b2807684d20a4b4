import { z } from "zod";
import { AgentName, Conversation, ConversationId, InstalledAgent } from "./agents.ts";
import { LIMITS } from "./limits.ts";
import { Destination, MachineStatus } from "./machines.ts";
import { MemoryReading } from "./memory.ts";
import { Folder, Id, MachineId, ProcessIdentity, SessionName, SessionRef, Socket, Title } from "./names.ts";
import { Notice, Offer } from "./notices.ts";
import { ProfileFacts } from "./profiles.ts";
import { FreeStep, LeftAlone, LogEvent, NamedVerdict, Points } from "./reclaiming.ts";
import type { Reply } from "./reply.ts";
import { Receipt, Session, Sweep } from "./sessions.ts";
import { SettingName } from "./settings.ts";
import { Closing, Owner, SessionStatus } from "./status.ts";
import { Frame, Viewport } from "./workspace.ts";

type Right = "read" | "write";

const operation = <Input extends z.ZodRawShape, Output extends z.ZodRawShape>(
  right: Right,
  input: Input,
  output: Output,
) => ({ right, input: z.strictObject(input), output: z.object(output) });

export const Cells = z.int().min(1).max(LIMITS.terminalCells);

const Command = z
  .array(z.string().refine((word) => !word.includes("\0"), "holds a NUL character"))
  .min(1, "is empty");

const Processes = z.array(ProcessIdentity).max(LIMITS.processes);

const SearchText = z
  .string()
  .max(LIMITS.titleLength)
  .regex(/^\P{Cc}*$/u, "holds a control character");

const Verdicts = { verdicts: z.array(NamedVerdict), warnings: z.array(z.string()) };

export const Check = z.object({
  name: z.string(),
  status: z.enum(["ok", "warning", "broken"]),
  detail: z.string(),
  remedy: z.string().nullable(),
  offer: Offer.optional(),
});
export type Check = z.infer<typeof Check>;

/** Every operation, with the right that it needs, its input, and its output beside `ok`. */
export const operations = {
  /** On a profile that never had a project, makes one in the home folder with a terminal. */
  "workspace.welcome": operation("write", {}, {}),

  /** Lists the folders that complete a partly typed path. */
  "folder.complete": operation(
    "read",
    { machine: MachineId, path: Folder },
    { folders: z.array(z.string()) },
  ),

  /** Makes an open project with no nodes. The name defaults to the folder's. */
  "project.create": operation(
    "write",
    { machine: MachineId, folder: Folder, name: Title.optional() },
    { projectId: Id },
  ),
  /** Renames, closes, reopens or scrolls a project. `active` makes it where new windows start. */
  "project.update": operation(
    "write",
    {
      projectId: Id,
      name: Title.optional(),
      open: z.boolean().optional(),
      viewport: Viewport.optional(),
      active: z.literal(true).optional(),
    },
    {},
  ),
  /** Ends its sessions, which must all be among `confirmed`. The project stays if one of them does. */
  "project.delete": operation(
    "write",
    { projectId: Id, confirmed: z.array(SessionRef), spare: z.array(ProcessIdentity).optional() },
    Receipt.shape,
  ),

  /** Starts a session. Without a frame, the node takes the first free place. */
  "node.create": operation(
    "write",
    {
      place: z.union([
        z.strictObject({ projectId: Id }),
        z.strictObject({ machine: MachineId, folder: Folder }),
      ]),
      title: Title.optional(),
      frame: Frame.optional(),
      command: Command.optional(),
      /** One of `agents.installed`, in place of a command. */
      agent: AgentName.optional(),
    },
    { nodeId: Id, projectId: Id, name: z.string(), warnings: z.array(z.string()) },
  ),
  "node.rename": operation("write", { nodeId: Id, title: Title }, {}),
  "node.move": operation(
    "write",
    { moves: z.array(z.strictObject({ nodeId: Id, frame: Frame })).max(LIMITS.nodes) },
    {},
  ),
  /**
   * Starts a new run for a node that is asleep or exited, and answers once its agent is up or has failed.
   * For an unreachable one, looks again. `asShell` sets its conversation aside among the recently ended.
   */
  "node.wake": operation("write", { nodeId: Id, asShell: z.boolean().optional() }, { name: z.string() }),
  /** Wakes those that are asleep, a few at a time, and stops before memory is short. */
  "nodes.wake": operation(
    "write",
    { nodeIds: z.array(Id).max(LIMITS.nodes) },
    { woken: z.int(), left: z.int(), reasons: z.array(z.string()) },
  ),
  "node.pin": operation("write", { nodeId: Id, pinned: z.boolean() }, {}),
  /** The last lines that a node shows, or showed before it slept, with their colours as SGR sequences. */
  "node.screen": operation(
    "read",
    { nodeId: Id, lines: z.int().min(1).max(2000) },
    { text: z.string().nullable() },
  ),
  /** Scrolls a terminal to the nth match from its end, and counts the matches. No text ends the search. */
  "node.find": operation("write", { nodeId: Id, text: SearchText, nth: z.int().min(1) }, { count: z.int() }),
  /** Looks through the history of every node, sleeping ones too. `line` holds the last match. */
  "nodes.search": operation(
    "read",
    { text: SearchText.min(1) },
    {
      hits: z.array(z.object({ nodeId: Id, count: z.int(), line: z.string() })),
      warnings: z.array(z.string()),
    },
  ),

  /** Opens a stream of terminal bytes under an id that the client chose. */
  "terminal.attach": operation("write", { stream: z.int(), nodeId: Id, cols: Cells, rows: Cells }, {}),

  /** Reads the machine's memory now, and never sweeps. */
  "memory.read": operation("read", { machine: MachineId }, MemoryReading.shape),
  "machine.sweep": operation("read", { machine: MachineId }, Sweep.shape),
  "machine.check": operation("read", { machine: MachineId }, { checks: z.array(Check) }),
  /** Tries Moorage out there, in a private profile on private sockets. The checks name nobody. */
  "machine.selfTest": operation("write", { machine: MachineId }, { checks: z.array(Check) }),

  /** The hosts that the user's SSH config names. */
  "machine.aliases": operation("read", {}, { aliases: z.array(z.string()) }),
  /** Gives the machine that a destination leads to, once it is connected. */
  "machine.find": operation("read", { destination: Destination }, { machine: MachineId, label: z.string() }),
  /** What the `machines` topic holds. */
  "machine.list": operation("read", {}, { machines: z.array(MachineStatus) }),
  /** Tries at once, and answers when the link is up or has failed. */
  "machine.connect": operation("write", { machine: MachineId }, {}),
  /** Only detaches. The link stays down until it is connected again. */
  "machine.disconnect": operation("write", { machine: MachineId }, {}),
  /** For a machine that is gone for good: removes its projects and nodes, and ends nothing. */
  "machine.forget": operation("write", { machine: MachineId }, {}),
  /** Null refuses. */
  "question.answer": operation(
    "read",
    {
      questionId: Id,
      answer: z
        .string()
        .max(1000)
        .regex(/^[^\n\r\0]*$/, "holds a line break")
        .nullable(),
    },
    {},
  ),
  /** Turns an exact name into the one session, or sleeping node, that has it. `orTitle` tries titles next. */
  "session.find": operation(
    "read",
    { machine: MachineId, name: SessionName, socket: Socket.optional(), orTitle: z.boolean().optional() },
    { session: SessionRef, nodeId: Id.nullable() },
  ),
  /** Pastes a text and presses Enter. Unless forced, only into an agent that is not asking for permission. */
  "session.send": operation(
    "write",
    {
      session: SessionRef,
      text: z.string().max(LIMITS.inputLength, `is longer than ${LIMITS.inputLength} characters`),
      force: z.boolean().optional(),
    },
    {},
  ),
  /** Has the window that owns it show it. */
  "session.focus": operation("write", { session: SessionRef }, {}),
  /** Looks sessions up afresh for a confirmation. Those that are gone are left out. */
  "session.preview": operation(
    "read",
    { sessions: z.array(SessionRef).max(LIMITS.nodes) },
    { sessions: z.array(Session) },
  ),
  /** Ends a session with its members, less `spare`, and removes its node, even if the session was gone. */
  "session.end": operation(
    "write",
    { session: SessionRef, spare: z.array(ProcessIdentity).optional() },
    Receipt.shape,
  ),
  /**
   * Ends processes by identity, each only if it is still what the user was shown. `strays` also ends the
   * strays below them. `members` ends processes of live sessions, each one alone.
   */
  "processes.end": operation(
    "write",
    { machine: MachineId, kind: z.enum(["strays", "members"]), processes: Processes },
    Receipt.shape,
  ),
  /** Watches processes for half a second. 100 is one whole core. Those that are gone are left out. */
  "processes.cpu": operation(
    "read",
    { machine: MachineId, processes: Processes },
    { usage: z.array(z.object({ pid: z.int(), percent: z.number() })) },
  ),
  "notice.dismiss": operation("write", { noticeId: z.string().max(200) }, {}),
  /** What most endangers a new session there, unless that was dismissed. `anew` looks again, and tells it even so. */
  "machine.risk": operation(
    "read",
    { machine: MachineId, anew: z.boolean().optional() },
    { notice: Notice.nullable() },
  ),
  /** Applies a remedy if its trouble still stands. `outcome` says what was then seen. */
  "offer.accept": operation(
    "write",
    { machine: MachineId, offerId: z.string().max(200), askerPid: z.int().optional() },
    { outcome: z.string() },
  ),

  /** This machine's profile, and those of other machines in the same home folder. */
  "profile.list": operation("read", {}, { own: ProfileFacts, others: z.array(ProfileFacts) }),
  "profile.take": operation("write", { key: z.string().max(200) }, { outcome: z.string() }),

  /** A window says whether it can be seen, on connecting and on every change. Its terminals are watched if so. */
  "window.report": operation("read", { visible: z.boolean(), activeProjectId: Id.nullable().optional() }, {}),
  /** What the `sessions` topic holds for one machine, looked at afresh. */
  "machine.status": operation(
    "read",
    { machine: MachineId, owners: z.boolean().optional() },
    {
      sessions: z.array(SessionStatus.extend({ owner: Owner.nullable().optional() })),
      warnings: z.array(z.string()),
    },
  ),
  /** The agents on the login shell's `PATH`. They are looked for once, unless `refresh` is set. */
  "agents.installed": operation(
    "read",
    { machine: MachineId, refresh: z.boolean().optional() },
    { agents: z.array(InstalledAgent) },
  ),
  /** A project's conversations from the agents' own stores, newest first. `warnings` names a store that failed. */
  "conversations.list": operation(
    "read",
    { projectId: Id, refresh: z.boolean().optional() },
    { conversations: z.array(Conversation), warnings: z.array(z.string()) },
  ),
  /** Gives the node that has it, woken if need be, or else a new one. One from `ended` needs no project. */
  "conversation.resume": operation(
    "write",
    { agent: AgentName, id: ConversationId, projectId: Id.optional() },
    { nodeId: Id, projectId: Id },
  ),
  /** What closing would do with each live node. `idle` defers nothing. */
  "closing.plan": operation("read", { which: z.enum(["idle", "all"]) }, { closings: z.array(Closing) }),
  /** Judges those sessions again, and tells what it did with each. */
  "closing.run": operation(
    "write",
    { which: z.enum(["idle", "all"]), sessions: z.array(SessionRef).max(LIMITS.nodes) },
    { closings: z.array(Closing) },
  ),
  /** Takes the finishing mark off. */
  "closing.cancel": operation("write", { sessions: z.array(SessionRef).max(LIMITS.nodes) }, {}),

  /**
   * `asked` refuses if work would be lost, and `forced` does not. `freeing` is for a step of a free plan,
   * and spares all that the reaper would but for the grace. An orphan is adopted first.
   */
  "session.sleep": operation(
    "write",
    { session: SessionRef, mode: z.enum(["asked", "forced", "freeing"]) },
    Receipt.shape,
  ),
  "reaper.verdicts": operation("read", { machine: MachineId }, Verdicts),
  "reaper.run": operation("write", { machine: MachineId }, Verdicts),
  /** Every safe step, with those ticked that reach `bytes`. The client carries out the ones that it wants. */
  "free.plan": operation(
    "read",
    { machine: MachineId, bytes: z.number().positive(), includeStrays: z.boolean().optional() },
    { steps: z.array(FreeStep), leftAlone: z.array(LeftAlone), warnings: z.array(z.string()) },
  ),
  /** The latest events, oldest first. */
  "log.list": operation(
    "read",
    { limit: z.int().min(1).max(10_000), machine: MachineId.optional() },
    { events: z.array(LogEvent) },
  ),
  /** The machine's used memory and each session's, ended ones too. A series may start before `since`. */
  "history.read": operation(
    "read",
    { machine: MachineId, since: z.number() },
    {
      used: Points,
      sessions: z.array(z.object({ name: z.string(), title: z.string().nullable(), points: Points })),
    },
  ),
  "process.pause": operation(
    "write",
    { machine: MachineId, process: ProcessIdentity, paused: z.boolean() },
    {},
  ),
  /** Warns if one more of this agent would leave the machine short. */
  "agent.forecast": operation(
    "read",
    { machine: MachineId, agent: AgentName },
    { warning: z.string().nullable() },
  ),
  /** Edits settings.json, keeping its comments. Without a value, the setting goes back to its default. */
  "settings.set": operation("write", { name: SettingName, value: z.unknown().optional() }, {}),

  /** Gives an orphan a node: in that project, or else in the one whose folder holds the session's. */
  "session.adopt": operation(
    "write",
    { session: SessionRef, projectId: Id.optional() },
    { nodeId: Id, projectId: Id },
  ),
};

export type OperationName = keyof typeof operations;
export type InputOf<Name extends OperationName> = z.infer<(typeof operations)[Name]["input"]>;
export type OutputOf<Name extends OperationName> =
  keyof (typeof operations)[Name]["output"]["shape"] extends never
    ? object
    : z.infer<(typeof operations)[Name]["output"]>;
export type ReplyOf<Name extends OperationName> = Reply<OutputOf<Name>>;
