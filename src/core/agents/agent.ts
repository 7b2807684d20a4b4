import type { Turn } from "../../protocol/agents.ts";
import type { Machine } from "../machine/machine.ts";
import type { ProcessRow } from "../machine/snapshot.ts";
import type { Place } from "../store/resumption.ts";
import type { HookReport } from "../tmux/session.ts";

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

type Reading = {
  turn: Turn;
  conversation?: string | null;
  /** Work that the agent says is still to come, such as "a scheduled wake-up". */
  pending?: string | null;
  /** Changes with every turn, even one too short to be seen. */
  marker?: string;
  /** When it last took a prompt, by its machine's clock. */
  promptedAt?: number | undefined;
};

export type StoredConversation = { id: string; title: string | null; folder: string; updatedAt: number };

/** How many values follow a flag. Only flags that are listed are repeated on resuming, so never a prompt. */
export type Flags = Record<string, 0 | 1 | "many">;

/** What it takes to follow an agent's turns and to resume it. */
type Integration = {
  flags: Flags;
  /** The turn comes from tmux, by title or by a hook's report, and not from a file. */
  speaksThroughTmux: boolean;
  /** The first of these that exists is its `statusFile`, which tells its turn or how to read it. */
  statusFiles?(process: AgentProcess): string[];
  read(evidence: Evidence): Reading;
  /**
   * For an agent whose conversation takes a closer look to find. `taken` are those known to be others'.
   * `lastTurnAt` is when its latest finished turn was seen to begin, by its machine's clock.
   */
  findConversation?(
    machine: Machine,
    evidence: Evidence & { lastTurnAt: number | null },
    taken: ReadonlySet<string>,
  ): Promise<string | null>;
  /** Why its conversation may be unknown, as a sentence. */
  whyUnknown: string;
  /** Two that start at the same moment can damage each other's conversations. */
  startsAlone?: boolean;
  /**
   * Starts it so that its conversation can be known: a new one, or the given one. `kit` holds our hooks.
   * `setup` is shell code that runs first, where it sees the user's own variables.
   */
  launch(
    args: string[],
    conversation: string | null,
    kit: string,
  ): { args: string[]; variables?: Record<string, string>; setup?: string };
  /** Shell code that every pane runs first, so that one which is typed by hand has our hooks too. */
  paneSetup?(kit: string): string;
  conversations(machine: Machine, place: Place): Promise<StoredConversation[]>;
  hasTranscript(machine: Machine, place: Place, conversation: string): Promise<boolean>;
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
