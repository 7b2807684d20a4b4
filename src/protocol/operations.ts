import { z } from "zod";
import { AgentName, Conversation, ConversationId, InstalledAgent } from "./agents.ts";
import { LIMITS } from "./limits.ts";
import { Destination, MachineStatus } from "./machines.ts";
import { Bytes, MemoryReading } from "./memory.ts";
import { Folder, Id, MachineId, ProcessIdentity, SessionName, SessionRef, Socket, Title } from "./names.ts";
import { Notice, Offer } from "./notices.ts";
import { ProfileFacts } from "./profiles.ts";
import type { Reply } from "./reply.ts";
import { FreeOutcome, Receipt, Session, Sweep } from "./sessions.ts";
import { SettingName } from "./settings.ts";
import { Closing, Owner, SessionStatus } from "./status.ts";
import { FreeStep, LeftAlone, LogEvent, NamedVerdict, Points } from "./verdicts.ts";
import { Frame, Viewport } from "./workspace.ts";

type Right = "read" | "write";

const operation = <Input extends z.ZodRawShape, Output extends z.ZodRawShape>(
  right: Right,
  description: string,
  input: Input,
  output: Output,
) => ({ right, description, input: z.strictObject(input), output: z.object(output) });

export const Cells = z.int().min(1).max(LIMITS.terminalCells);

const Command = z
  .array(z.string().refine((word) => !word.includes("\0"), "holds a NUL character"))
  .min(1, "is empty");

const Variables = z.record(
  z.string().min(1),
  z.string().refine((value) => !value.includes("\0"), "holds a NUL character"),
);

const Processes = z.array(ProcessIdentity).max(LIMITS.processes);

/** Members to leave running, and members with a doubt to end all the same. */
const Choice = { spare: Processes.optional(), despiteDoubt: Processes.optional() };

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

/** Every operation: the right that it needs, what it does in words for its user, its input, and its output beside `ok`. */
export const operations = {
  "project.welcome": operation(
    "write",
    "On a profile that never had a project, makes one in the home folder with a terminal.",
    {},
    {},
  ),
  "project.create": operation(
    "write",
    "Makes an open project with no nodes. The name defaults to the folder's.",
    { machine: MachineId, folder: Folder, name: Title.optional() },
    { projectId: Id },
  ),
  "project.update": operation(
    "write",
    "Renames, closes, reopens or scrolls a project. `active` makes it where new windows start.",
    {
      projectId: Id,
      name: Title.optional(),
      open: z.boolean().optional(),
      viewport: Viewport.optional(),
      active: z.literal(true).optional(),
    },
    {},
  ),
  "project.delete": operation(
    "write",
    "Ends a project's sessions, which must all be among `confirmed`, and removes it. It stays if one of them does.",
    { projectId: Id, confirmed: z.array(SessionRef), ...Choice },
    Receipt.shape,
  ),

  "node.create": operation(
    "write",
    "Starts a session. Without a frame, the node takes the first free place.",
    {
      place: z.union([
        z.strictObject({ projectId: Id }),
        z.strictObject({ machine: MachineId, folder: Folder }),
      ]),
      title: Title.optional(),
      frame: Frame.optional(),
      command: Command.optional(),
      /** One of `agent.installed`, in place of a command. */
      agent: AgentName.optional(),
      /** The caller's own, for a session on this machine. Without it, the session gets the supervisor's. */
      environment: Variables.optional(),
      /** Set on purpose, on any machine. A command gets them over whatever the shell's profile sets. */
      variables: Variables.optional(),
    },
    { nodeId: Id, projectId: Id, name: z.string(), warnings: z.array(z.string()) },
  ),
  "node.rename": operation("write", "Gives a node another title.", { nodeId: Id, title: Title }, {}),
  "node.move": operation(
    "write",
    "Moves and resizes nodes.",
    { moves: z.array(z.strictObject({ nodeId: Id, frame: Frame })).max(LIMITS.nodes) },
    {},
  ),
  "node.wake": operation(
    "write",
    "Starts a new run for a node that is asleep or exited, and succeeds once its agent is ready in its conversation. For an unreachable one, looks again. `asShell` sets its conversation aside among the recently ended. `folder` is where its folder has moved to.",
    { nodeId: Id, asShell: z.boolean().optional(), folder: Folder.optional() },
    { name: z.string(), warnings: z.array(z.string()) },
  ),
  "node.wakeAll": operation(
    "write",
    "Wakes those that are asleep, a few at a time, and stops before memory is short.",
    { nodeIds: z.array(Id).max(LIMITS.nodes) },
    { woken: z.int(), left: z.int(), reasons: z.array(z.string()) },
  ),
  "node.restore": operation(
    "write",
    "Brings back, asleep, a node that was ended undoably within the last minute.",
    { nodeId: Id },
    {},
  ),
  "node.pin": operation(
    "write",
    "Keeps a node from everything automatic, or lets it go again.",
    { nodeId: Id, pinned: z.boolean() },
    {},
  ),
  "node.screen": operation(
    "read",
    "The last lines that a node shows, or showed before it slept, with their colours as SGR sequences.",
    { nodeId: Id, lines: z.int().min(1).max(2000) },
    { text: z.string().nullable() },
  ),
  "node.find": operation(
    "write",
    "Scrolls a terminal to the nth match from its end, and counts the matches. No text ends the search.",
    { nodeId: Id, text: SearchText, nth: z.int().min(1) },
    { count: z.int() },
  ),
  "node.search": operation(
    "read",
    "Looks through the history of every node, sleeping ones too. `line` holds the last match.",
    { text: SearchText.min(1) },
    {
      hits: z.array(z.object({ nodeId: Id, count: z.int(), line: z.string() })),
      warnings: z.array(z.string()),
    },
  ),

  "session.find": operation(
    "read",
    "Turns an exact name into the one session, or sleeping node, that has it. `orTitle` tries titles next.",
    { machine: MachineId, name: SessionName, socket: Socket.optional(), orTitle: z.boolean().optional() },
    { session: SessionRef, nodeId: Id.nullable() },
  ),
  "session.send": operation(
    "write",
    "Pastes a text and presses Enter. Unless forced, only into an agent that is not asking for permission.",
    {
      session: SessionRef,
      text: z.string().max(LIMITS.inputLength, `is longer than ${LIMITS.inputLength} characters`),
      force: z.boolean().optional(),
    },
    {},
  ),
  "session.focus": operation(
    "write",
    "Has the window that owns a session show it.",
    { session: SessionRef },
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

  "conversation.list": operation(
    "read",
    "A project's conversations from the agents' own stores, newest first. `warnings` names a store that failed.",
    { projectId: Id, refresh: z.boolean().optional() },
    { conversations: z.array(Conversation), warnings: z.array(z.string()) },
  ),
  "conversation.resume": operation(
    "write",
    "Gives the node that has a conversation, woken if need be, or else a new one. One that has recently ended needs no project.",
    { agent: AgentName, id: ConversationId, projectId: Id.optional() },
    { nodeId: Id, projectId: Id },
  ),

  "agent.installed": operation(
    "read",
    "The agents on the login shell's `PATH`. They are looked for once, unless `refresh` is set.",
    { machine: MachineId, refresh: z.boolean().optional() },
    { agents: z.array(InstalledAgent) },
  ),
  "agent.forecast": operation(
    "read",
    "Warns if one more of this agent would leave the machine short.",
    { machine: MachineId, agent: AgentName },
    { warning: z.string().nullable() },
  ),

  "machine.completeFolder": operation(
    "read",
    "Lists the folders that complete a partly typed path.",
    { machine: MachineId, path: Folder },
    { folders: z.array(z.string()) },
  ),
  "machine.memory": operation(
    "read",
    "Reads the machine's memory now, and never sweeps.",
    { machine: MachineId },
    MemoryReading.shape,
  ),
  "machine.sweep": operation(
    "read",
    "Measures every session and stray on a machine. `withNotices` adds to its warnings what a window has as banners.",
    { machine: MachineId, withNotices: z.boolean().optional() },
    Sweep.shape,
  ),
  "machine.aliases": operation(
    "read",
    "The hosts that the user's SSH config names.",
    {},
    { aliases: z.array(z.string()) },
  ),
  "machine.find": operation(
    "read",
    "Gives the machine that a destination leads to, once it is connected.",
    { destination: Destination },
    { machine: MachineId, label: z.string() },
  ),
  "machine.list": operation(
    "read",
    "This machine and every machine that has a project, with the state of its link.",
    {},
    { machines: z.array(MachineStatus) },
  ),
  "machine.connect": operation(
    "write",
    "Connects at once, and answers when the link is up or has failed.",
    { machine: MachineId },
    {},
  ),
  "machine.disconnect": operation(
    "write",
    "Closes the link, which only detaches. It stays down until it is connected again.",
    { machine: MachineId },
    {},
  ),
  "machine.forget": operation(
    "write",
    "For a machine that is gone for good: removes its projects and nodes, and ends nothing.",
    { machine: MachineId },
    {},
  ),
  "machine.answerSsh": operation(
    "read",
    "Answers a question that ssh asks. Null refuses.",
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
  "machine.status": operation(
    "read",
    "Each session's agent and turn on one machine, looked at afresh.",
    { machine: MachineId, owners: z.boolean().optional() },
    {
      sessions: z.array(SessionStatus.extend({ owner: Owner.nullable().optional() })),
      warnings: z.array(z.string()),
    },
  ),
  "machine.history": operation(
    "read",
    "The machine's used memory and each session's, ended ones too. A series may start before `since`.",
    { machine: MachineId, since: z.number() },
    {
      used: Points,
      sessions: z.array(z.object({ name: z.string(), title: z.string().nullable(), points: Points })),
    },
  ),

  "doctor.check": operation(
    "read",
    "Checks all that Moorage needs on a machine.",
    { machine: MachineId },
    { checks: z.array(Check) },
  ),
  "doctor.selfTest": operation(
    "write",
    "Tries Moorage out there, in a private profile on private sockets. The checks name nobody.",
    { machine: MachineId },
    { checks: z.array(Check) },
  ),
  "doctor.risk": operation(
    "read",
    "What most endangers a new session there, unless that was dismissed. `anew` looks again, and tells it even so.",
    { machine: MachineId, anew: z.boolean().optional() },
    { notice: Notice.nullable() },
  ),
  "doctor.mend": operation(
    "write",
    "Applies a remedy if its trouble still stands. `outcome` says what was then seen.",
    { machine: MachineId, offerId: z.string().max(200), askerPid: z.int().optional() },
    { outcome: z.string() },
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
    "What closing would do with each live node. `idle` defers nothing.",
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

  "profile.dismissNotice": operation(
    "write",
    "Takes a notice away in every window.",
    { noticeId: z.string().max(200) },
    {},
  ),
  "profile.list": operation(
    "read",
    "This machine's profile, and those of other machines in the same home folder.",
    {},
    { own: ProfileFacts, others: z.array(ProfileFacts) },
  ),
  "profile.take": operation(
    "write",
    "Moves another machine's projects and nodes into this profile.",
    { key: z.string().max(200) },
    { outcome: z.string() },
  ),
  "profile.log": operation(
    "read",
    "The latest events, oldest first.",
    { limit: z.int().min(1).max(10_000), machine: MachineId.optional() },
    { events: z.array(LogEvent), warnings: z.array(z.string()) },
  ),
  "profile.setSetting": operation(
    "write",
    "Edits settings.json, keeping its comments. Without a value, the setting goes back to its default.",
    { name: SettingName, value: z.unknown().optional() },
    {},
  ),

  "window.attach": operation(
    "write",
    "Opens a stream of terminal bytes under an id that the client chose.",
    { stream: z.int(), nodeId: Id, cols: Cells, rows: Cells },
    {},
  ),
  "window.report": operation(
    "read",
    "A window says whether it can be seen, on connecting and on every change. Its terminals are watched if so.",
    { visible: z.boolean(), activeProjectId: Id.nullable().optional() },
    {},
  ),
};

export type OperationName = keyof typeof operations;
export type InputOf<Name extends OperationName> = z.infer<(typeof operations)[Name]["input"]>;
export type OutputOf<Name extends OperationName> =
  keyof (typeof operations)[Name]["output"]["shape"] extends never
    ? object
    : z.infer<(typeof operations)[Name]["output"]>;
export type ReplyOf<Name extends OperationName> = Reply<OutputOf<Name>>;
