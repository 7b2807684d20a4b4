import { z } from "zod";
import { AgentName, Conversation, ConversationId } from "../agents.ts";
import { LIMITS } from "../limits.ts";
import { Folder, Id, MachineId, SessionRef, Title } from "../names.ts";
import { PromptText } from "../prompts.ts";
import { Coverage, Match, PageStart } from "../search.ts";
import { Receipt } from "../sessions.ts";
import { ShownPane } from "../terminals.ts";
import { Frame, Project, TaskChoices, Viewport } from "../workspace.ts";
import { GitName } from "../worktrees.ts";
import { operation } from "./operation.ts";
import { Choice } from "./sessions.ts";

const Word = z.string().refine((word) => !word.includes("\0"), "holds a NUL character");
const Command = z.array(Word).min(1, "is empty");

const Variables = z.record(z.string().min(1), Word);

const SearchText = z
  .string()
  .max(LIMITS.titleLength)
  .regex(/^\P{Cc}*$/u, "holds a control character");

export const workspaceOperations = {
  "project.welcome": operation(
    "write",
    "On a profile that never had a project, makes one in the home folder with a terminal.",
    {},
    {},
  ),
  "project.welcomed": operation("write", "Puts away what the first start has found.", {}, {}),
  "project.list": operation("read", "Every project, closed ones too.", {}, { projects: z.array(Project) }),
  "project.create": operation(
    "write",
    "Makes an open project with no nodes. The name defaults to the folder's.",
    { machine: MachineId, folder: Folder, name: Title.optional() },
    { projectId: Id },
  ),
  "project.update": operation(
    "write",
    "Renames, closes, reopens, mutes or scrolls a project. `active` makes it where new windows start, and `placeOf` moves its tab to that of another.",
    {
      projectId: Id,
      name: Title.optional(),
      open: z.boolean().optional(),
      viewport: Viewport.optional(),
      active: z.literal(true).optional(),
      muted: z.boolean().optional(),
      placeOf: Id.optional(),
    },
    {},
  ),
  "project.choices": operation(
    "read",
    "What its last task was started with.",
    { projectId: Id },
    { choices: TaskChoices.nullable() },
  ),
  "project.keepChoices": operation(
    "write",
    "Keeps those, sealed, since a flag may hold a secret.",
    { projectId: Id, choices: TaskChoices },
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
    "Starts a session. Without a frame, the node takes the first free place. An agent for which there is no room is queued, or refused if a window asks for it without a prompt.",
    {
      /** A second call with the same one starts nothing, and stores its prompt only if that has another text. */
      id: z
        .string()
        .regex(/^[0-9a-f]{8}$/)
        .optional(),
      /** Although there is no room. */
      force: z.boolean().optional(),
      place: z.union([
        z.strictObject({ projectId: Id, folder: Folder.optional() }),
        z.strictObject({ machine: MachineId, folder: Folder }),
      ]),
      title: Title.optional(),
      frame: Frame.optional(),
      command: Command.optional(),
      /** One of `agent.installed`, in place of a command. */
      agent: AgentName.optional(),
      flags: z.array(Word).optional(),
      /** The caller's own, for a session on this machine. Without it, the session gets the supervisor's. */
      environment: Variables.optional(),
      /** Set on purpose, on any machine. A command gets them over whatever the shell's profile sets. */
      variables: Variables.optional(),
      prompt: PromptText.optional(),
      worktree: z.strictObject({ branch: GitName, base: GitName.optional() }).optional(),
    },
    {
      nodeId: Id,
      projectId: Id,
      name: z.string(),
      folder: z.string(),
      queued: z.boolean(),
      reason: z.string().nullable(),
      warnings: z.array(z.string()),
    },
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
    "Starts a new run for a node that is asleep, exited or crashed, and succeeds once its agent is ready in its conversation. For an unreachable one, looks again. `asShell` sets its conversation aside among the recently ended. `folder` is where its folder has moved to. If no room can be made, it takes `force`.",
    { nodeId: Id, asShell: z.boolean().optional(), folder: Folder.optional(), force: z.boolean().optional() },
    { name: z.string(), warnings: z.array(z.string()) },
  ),
  "node.wakeAll": operation(
    "write",
    "Wakes those that are asleep, a few at a time, and stops when the budget is full.",
    { nodeIds: z.array(Id).max(LIMITS.nodes) },
    { woken: z.int(), left: z.int(), reasons: z.array(z.string()) },
  ),
  "node.restore": operation(
    "write",
    "Brings back, asleep, a node that was ended undoably within the last minute.",
    { nodeId: Id },
    {},
  ),
  "node.dismissCrash": operation(
    "write",
    "Takes the mark off a node whose agent crashed. Its conversation goes to the recently ended.",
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
  "node.panes": operation(
    "read",
    "The panes that a terminal shows now, and what each does with the mouse.",
    { nodeId: Id },
    { panes: z.array(ShownPane) },
  ),
  "node.history": operation(
    "read",
    "The scrollback and screen of a pane, by default the active one, with their colours and with wrapped lines joined: that many rows of scrollback, and that many characters at most. `isAll` says that there is no more to get.",
    {
      nodeId: Id,
      paneId: ShownPane.shape.id.optional(),
      lines: z.int().min(1),
      length: z.int().min(1).optional(),
    },
    { text: z.string(), isAll: z.boolean() },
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

  "conversation.list": operation(
    "read",
    "A page of a project's conversations from the agents' own stores, newest first. `next` is the `after` of the following page. While the index catches up, its progress is the page so far.",
    { projectId: Id, after: PageStart.optional(), refresh: z.boolean().optional() },
    { conversations: z.array(Conversation), total: z.int(), next: PageStart.nullable(), ...Coverage.shape },
  ),
  "conversation.search": operation(
    "read",
    "The conversations on this machine that have a prompt or a reply with all the words, newest first. It waits for the index to catch up, `timeoutMs` at most, and its progress is the answer so far.",
    {
      text: SearchText.min(1),
      limit: z.int().min(1).max(LIMITS.matches),
      timeoutMs: z.number().min(0).optional(),
    },
    { matches: z.array(Match), more: z.boolean(), ...Coverage.shape },
  ),
  "conversation.resume": operation(
    "write",
    "Gives the node that has a conversation, woken if need be, or else a new one. One that has recently ended, or is stored on this machine, needs no project.",
    { agent: AgentName, id: ConversationId, projectId: Id.optional(), force: z.boolean().optional() },
    { nodeId: Id, projectId: Id },
  ),
};
