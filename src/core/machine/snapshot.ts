import type { Memory } from "../../protocol/memory.ts";
import type { ProcessIdentity, Socket } from "../../protocol/names.ts";
import type { Reply } from "../../protocol/reply.ts";
import { failure } from "../../protocol/reply.ts";

/** What a process inherited that tells where it was started. */
export type Markers = {
  /** `MOORAGE_RUN`. */
  run: string | null;
  /** From `TMUX` and `TMUX_PANE`. Ids mean something only on the server with that pid. */
  tmux: { socketPath: string; serverPid: number; sessionId: string; paneId: string | null } | null;
  /** It runs inside screen or Zellij, which pass the other markers on to all their windows. */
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
  startedAt: number;
  name: string;
  argv: string[];
  /** Why `argv` may not be what it was started with: it was split at spaces, or a title has replaced it. */
  argvDoubt?: "joined" | "overwritten" | undefined;
  markers: Markers | null;
  /** A terminal that ties it to a pane where `leaderPid` cannot: the one that it still reads after `setsid`, or on macOS its own. */
  tty: string | null;
  memoryBytes: number | null;
  rssBytes: number | null;
  swapBytes: number | null;
  ports: number[] | null;
};

export type Pane = {
  id: string;
  pid: number;
  tty: string;
  active: boolean;
  title: string;
  mail: Mail | null;
  /** tmux tells us when its title changes, so it need not be asked. */
  rings: boolean;
};

/** One that a signal ended has no status. */
type DeadPane = { id: string; exitStatus: number | null };

/** What an agent's hook last left in its pane. `count` changes with every message. */
export type Mail = { pid: number; turn: string; conversation: string; pending: string; count: string };

export type Stamp = { run: string; profile: string; title: string };

export type TmuxSession = {
  socket: Socket;
  name: string;
  /** The run if it is stamped, and otherwise `birth`. */
  life: string;
  /** Server pid, session id and creation time: what stays the same when a stamp is changed. */
  birth: string;
  serverPid: number;
  /** As `tmux -V` of its server's own program would say it. */
  serverVersion: string;
  id: string;
  createdAt: number;
  clients: number;
  lastOutputAt: number;
  /** A key, or an attach. */
  lastInputAt: number;
  /** Of its current window. */
  size: { cols: number; rows: number };
  stamp: Stamp | null;
  panes: Pane[];
  deadPanes: DeadPane[];
  /** tmux described one of its panes in a way that we cannot read. Anything may be running there. */
  hasUnreadablePane: boolean;
};

export type Listing = { socketPath: string; serverPid: number | null; sessions: TmuxSession[] };
export type Listings = Record<Socket, Reply<Listing>>;

export type SnapshotRequest = {
  /**
   * `exact` divides every shared page among those who share it. `cheap` does so only between forks.
   * `trend` is the cheapest that still grows with a process while memory runs out.
   */
  memory: "cheap" | "trend" | "exact";
  ports: boolean;
  /** Pids to include even if nothing else ties them to a session. */
  knownPids: number[];
};

export type Snapshot = {
  listings: Listings;
  memory: Reply<{ memory: Memory }>;
  /** Every process that may belong to a session or to Moorage, and their ancestors. Never a zombie. */
  table: Reply<{ rows: ProcessRow[] }>;
  /** The supervisor's pid, on its own machine. */
  selfPid: number | null;
};

export const unlisted = (reason: string): Listings => ({
  "node-terminal": failure(reason),
  "nodeterm-rmt": failure(reason),
});

export const listedSessions = (listings: Listings): TmuxSession[] =>
  Object.values(listings).flatMap((listing) => (listing.ok ? listing.sessions : []));

/** False only if all its panes are known to be dead. */
export const isRunning = (session: TmuxSession | null | undefined): boolean =>
  session != null && (session.panes.length > 0 || session.hasUnreadablePane);
