import type { Turn } from "../../protocol/agents.ts";
import type { Machine } from "../machine/machine.ts";
import type { ProcessRow } from "../machine/snapshot.ts";
import type { Place } from "../store/resumption.ts";
import type { HookReport } from "../tmux/session.ts";
import type { Grammar } from "./flags.ts";
import type { Menu } from "./menu.ts";
import type { Screen } from "./screen.ts";
import type { Archive } from "./transcripts/archives/archive.ts";
import type { TranscriptFormat } from "./transcripts/entries.ts";
import type { SummaryFormat } from "./transcripts/summaries/facts.ts";

export type AgentProcess = Place & {
  /** The outermost process that is recognisably the agent. */
  row: ProcessRow;
  /** That one and its descendants that are the same agent, as behind a wrapper of its own. */
  family: ProcessRow[];
  args: string[];
};

export type Evidence = {
  process: AgentProcess;
  title: string;
  report: HookReport | null;
  statusFile: string | null;
};

export type Reading = {
  turn: Turn;
  conversation?: string | null;
  /** Whether it says that this conversation has had a turn. With no id, false means that it has none open yet. */
  wasPrompted?: boolean;
  /** Work that the agent says is still to come, such as "a scheduled wake-up". */
  pending?: string | null;
  /** It may have such work that it has not told of, so its transcript counts. */
  isUnreported?: boolean;
  /** Changes with every turn, even one too short to be seen. */
  marker?: string;
  /** When it last took a prompt, by its machine's clock. */
  promptedAt?: number | undefined;
  /** When its turn last changed. */
  changedAt?: number | undefined;
  task?: string | undefined;
};

/** What its screen shows. One that is not understood gives null, which never counts as an empty prompt. */
export type Sight = {
  shows: "an empty prompt" | "a draft" | "a dialog" | "a turn" | "its start";
  /** What stands at its prompt, as far as it is drawn. */
  draft?: string;
  mode?: string | undefined;
  /** Its permissions were changed in a way that only its transcript can give back. */
  isModeChanged?: boolean;
  /** It shows its prompt before it has loaded its conversation, and this may be that moment. */
  mayBeLoading?: boolean;
  /** Whether it shows a reply. It is left out where one may have scrolled away. */
  wasPrompted?: boolean;
  pending?: string | undefined;
  marker?: string | undefined;
};

export type Search = Evidence & {
  /** Its pane's text with that much scrollback, and without colours. */
  readPane(lines: number): Promise<string>;
  /** The conversation that it was last known to have. */
  known: string | null;
  /** Those that are known to be others'. */
  taken: ReadonlySet<string>;
  lastOutputAt: number;
};

export type Finding = Pick<Reading, "wasPrompted" | "pending"> & {
  conversation: string | null;
  /** It holds whatever the status file says. Where all share that file, each turn of one would have all searched again. */
  ignoresStatus?: boolean;
};

/** What there is to go by for an agent outside Moorage. Its `title` is empty unless its pane `isSeen`. */
export type Tracing = Pick<Search, "process" | "title" | "taken"> & {
  isSeen: boolean;
  /** The other outside agents of its kind. */
  peers: { folder: string; startedAt: number }[];
  /** What it holds open, and what the shared daemons of its kind do. */
  ownFiles: string[];
  daemonFiles: string[];
};

/** How its last turn stands by what it has written. `calling`: it is open, and a use of a tool has no result yet. */
export type RecordedTurn = { state: "over" | "open" | "calling"; at: number | null };

export type Trace = Finding & {
  /** Those that it may have open. */
  among: string[];
  /** It has had turns in that conversation, and nothing would show if it had gone to another since. */
  mayHaveLeft?: boolean;
  /** For one that has no transcript to tell these. */
  record?: RecordedTurn;
  task?: string | undefined;
};

export type Transcript = {
  /** Its files and folders. */
  paths: string[];
  /** The permission mode that it last records. */
  mode?: string | undefined;
  /** Work that may still be to come, by its record alone. */
  pending?: string | undefined;
};

export type StoredConversation = { id: string; title: string | null; folder: string; updatedAt: number };

/** `conversation` is null for a fresh start. `movedTo` is the folder that it was pointed to, if it was. */
export type Return = {
  conversation: string | null;
  /** Those of its transcript. */
  paths: string[];
  mode: string | null;
  movedTo: string | null;
};

/** What it takes to follow an agent's turns and to resume it. */
export type Integration = {
  grammar: Grammar;
  /** The variables that decide where it keeps its files. */
  folders: string[];
  /** Where its turn shows. tmux tells us of a title or a hook's report, while a screen has to be watched. */
  speaksThrough: "a file" | "tmux" | "its screen";
  /** The first of these that exists is its `statusFile`, which tells its turn or how to read it. */
  statusFiles?(process: AgentProcess): string[];
  read?(evidence: Evidence): Reading;
  readScreen?(screen: Screen): Sight | null;
  /** For one whose dialogs are no list of options, one below the other. */
  readMenu?(screen: Screen): Menu | null;
  /** The words with which its dialogs ask for permission, and no other dialog does. */
  asksPermission?: RegExp;
  /** It runs a paste that begins with `!` in a shell. */
  hasShellMark?: boolean;
  /** It takes a command such as `/new` only from its list of completions. */
  picksCommands?: boolean;
  /** In bytes. It would put a longer one in a file, and give its model only the path. */
  longestPaste?: number;
  /** It says that it is idle only once it has drawn its prompt. Others do so seconds before. */
  drawsBeforeSpeaking?: boolean;
  /** It says that it works while it starts its servers. */
  worksAtStart?: boolean;
  /** Its permission modes, the narrowest first. A wake is given one, so it sleeps only while that is known. */
  modes?: string[];
  /** For an agent whose conversation takes a closer look to find. */
  findConversation?(machine: Machine, search: Search): Promise<Finding>;
  /** The same outside Moorage, where that has found none. */
  trace?(machine: Machine, tracing: Tracing): Promise<Trace>;
  /** The conversations that its shared daemon has open, by the files that it holds. */
  heldByDaemon?(files: string[]): string[];
  /** A signal ends it at once, and leaves its terminal on the alternate screen. */
  leavesAlternateScreen?: boolean;
  /** For one that tells its conversation only when asked: a command that changes nothing, and where the id then shows. */
  question?: { command: string; answer: RegExp };
  /** Why its conversation may be unknown, as a sentence. */
  whyUnknown: string;
  /** Two that start in one folder at the same moment can damage each other's conversations. */
  startsAlone?: boolean;
  /** It overwrites its arguments with a title. */
  hidesArguments?: boolean;
  /** Its MCP servers lead process sessions of their own, as jobs do. */
  detachesServers?: boolean;
  /** It deletes old transcripts, so a copy is kept while it sleeps. */
  cleansUp?: boolean;
  /** Shell code that every pane runs first, so that it reports however it is started. `kit` holds our hooks. */
  paneSetup?(kit: string): string;
  /** The arguments for a new one, where it needs more than the user's. */
  launch?(args: string[]): string[];
  /** The arguments that bring it back. `args` are all that it had, less its prompt and its choice of conversation. */
  resume(args: string[], to: Return): string[];
  conversations(machine: Machine, place: Place): Promise<StoredConversation[]>;
  transcript(machine: Machine, place: Place, conversation: string): Promise<Transcript | null>;
  /** Where the prompts and replies of a conversation are written, the oldest file first, and how. */
  record?: {
    format: TranscriptFormat;
    summary: SummaryFormat;
    /** The folders that hold all of its conversations, and how the search index reads those. */
    stores(place: Place): string[];
    archive: Archive;
    files(machine: Machine, place: Place, conversation: string): Promise<string[]>;
    /** Right after its first prompt, for one that may record that in a way which it cannot resume itself. */
    secure?(machine: Machine, place: Place, conversation: string): Promise<void>;
    /** For one whose subagents ask through it, and keep transcripts of their own beside that file. */
    subagents?: { format: TranscriptFormat; files(machine: Machine, file: string): Promise<string[]> };
  };
  /** In another folder it goes on in a copy of its conversation, which has an id of its own. */
  forksWhenMoved?: boolean;
  /** Before it is resumed in another folder, for one that looks for a conversation only where it began. */
  carryOver?(machine: Machine, place: Place, transcript: Transcript, folder: string): Promise<void>;
  /** Processes that say themselves that they have this conversation open. */
  holders?(machine: Machine, place: Place, conversation: string): Promise<number[]>;
};

export type Agent = {
  name: string;
  label: string;
  /** The names of its executable or script. The first is what starts it. */
  commands: string[];
  /** For when it is run by a path that hides its name. */
  paths?: RegExp;
  /** Without one, only its presence is known. */
  integration?: Integration;
};
