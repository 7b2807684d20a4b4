import type { Memory } from "../../protocol/memory.ts";
import type { ProcessIdentity, RunId } from "../../protocol/names.ts";
import type { Reply } from "../../protocol/reply.ts";
import type { Listings } from "../tmux/session.ts";

/** What a process inherited that tells where it was started. */
export type Markers = {
  /** `MOORAGE_RUN`. */
  run: RunId | null;
  /** From `TMUX` and `TMUX_PANE`. Ids mean something only on the server with that pid. */
  tmux: { socketPath: string; serverPid: number; sessionId: string; paneId: string | null } | null;
  /** It runs in a terminal of screen, Zellij or an editor, which pass the other markers on to all their windows. */
  nested: boolean;
};

export type ProcessRow = ProcessIdentity & {
  parentPid: number;
  /** The pid that leads its process session. macOS tells only a leader's own. */
  leaderPid: number | null;
  groupId: number;
  /** The foreground group of its terminal, if it has one. */
  frontGroupId: number | null;
  stopped: boolean;
  /** As after `nohup`. Only Linux tells. */
  ignoresHangup?: boolean | undefined;
  /** As after `&` in a script. Only Linux tells. */
  ignoresInterrupt?: boolean | undefined;
  startedAt: number;
  name: string;
  argv: string[];
  /** Why `argv` may not be what it was started with: it was split at spaces, or a title has replaced it. */
  argvDoubt?: "joined" | "overwritten" | undefined;
  markers: Markers | null;
  /** The pids or conversations of the agents whose commands it comes from. */
  jobMarks?: string[] | undefined;
  /** A terminal that ties it to a pane where `leaderPid` cannot: the one that it still reads after `setsid`, or on macOS its own. */
  tty: string | null;
  memoryBytes: number | null;
  rssBytes: number | null;
  swapBytes: number | null;
  ports: number[] | null;
};

export type SnapshotRequest = {
  /**
   * `exact` divides every shared page among those who share it. `cheap` does so only between forks.
   * `trend` is the cheapest that still grows with a process while memory runs out.
   */
  memory: "cheap" | "trend" | "exact";
  ports: boolean;
  /** With these names of agents' commands, it also holds whatever may be such an agent or its job, in a session or not. */
  agents?: string[] | undefined;
  /** Pids to include even if nothing else ties them to a session. */
  knownPids: number[];
};

export type Snapshot = {
  listings: Listings;
  /** Read after the table, or what a starting agent takes between the two would count as its own and as free too. */
  memory: Reply<{ memory: Memory }>;
  /** Every process that may belong to a session or to Moorage, and their ancestors. Never a zombie. */
  table: Reply<{ rows: ProcessRow[] }>;
  /** The supervisor's pid, on its own machine. */
  selfPid: number | null;
};

export const KERNEL_PRESSURE = { warning: 2, critical: 4 };

export const isKernelWarning = (memory: Memory | null): boolean =>
  (memory?.kernelPressure ?? 0) >= KERNEL_PRESSURE.warning;
