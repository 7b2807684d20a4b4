import type { Duplex } from "node:stream";
import { identityKey } from "../../protocol/identity.ts";
import type { Memory } from "../../protocol/memory.ts";
import type { ProcessIdentity, Socket } from "../../protocol/names.ts";
import type { Runner } from "../support/programs.ts";
import type { Listings } from "../tmux/session.ts";
import type { FedResult, Feed } from "./feed.ts";
import type { Link } from "./link.ts";
import type { ProcessRow, Snapshot, SnapshotRequest } from "./snapshot.ts";
import type { TmuxClients } from "./tmux/clients.ts";

/** 0 sends nothing, and tells whether we may. */
export type SignalName = 0 | "SIGHUP" | "SIGTERM" | "SIGKILL" | "SIGSTOP" | "SIGCONT" | "SIGUSR1";
/** `denied` is `EPERM`: the process is not ours. */
export type SignalOutcome = "sent" | "gone" | "denied";

export type RunningProcess = ProcessIdentity & { cpuMs: number };

/** What a process has done since it began, the children that it has waited for included where the system tells. */
export type Effort = RunningProcess & {
  /** It wants a CPU or a disk just now. */
  isRunnable: boolean;
  /** Null where the system does not count them. */
  writes: { bytes: number; calls: number; hasThreads: boolean } | null;
};

/** One end of a connection, or a socket that waits for one. */
export type OpenSocket = {
  pid: number;
  family: "tcp" | "unix";
  /** `accepted`: a client has connected to it. One whose client could not be told apart counts as `listening`. */
  role: "listening" | "accepted" | "other";
  id: string;
  /** The id of the other end. It is enough for one of the two ends to know it. */
  peer: string | null;
};

export type ProcessState = Pick<
  ProcessRow,
  "pid" | "start" | "name" | "groupId" | "frontGroupId" | "stopped"
>;

export type QuickLook = {
  /** A pid that is missing is gone. */
  processes: Map<number, ProcessState>;
  /** Null for a file that is missing or unreadable. */
  files: Map<string, string | null>;
  /** Whether a title or a hook's report may no longer be as in the latest listings. Only a look that listened can tell. */
  outdates(latest: Listings | null): boolean;
};

/** Signs of life that are read for every pane every second. So none may start a program. */
export type Pulse = {
  /** When a program last read or wrote it, as `TerminalTimes` tells that. Null if it has gone. */
  usedAt(terminal: string): number | null;
  exists(pid: number): boolean;
  /** No tmux server has run since this was last asked, so no terminal was used and no bell rung. False if that cannot be told. */
  hasTmuxRested(): boolean;
};

export type Details = {
  pid: number;
  folder: string | null;
  variables: Record<string, string>;
  openFiles: string[];
  /** Which of those is its standard input. */
  input: string | null;
};

export type CommandLine = Pick<ProcessRow, "pid" | "name" | "argv">;

export type TerminalSize = { cols: number; rows: number };

export interface Pty {
  /** The local process that holds it. */
  readonly pid: number;
  /** In order. True once it has reached the machine's terminal, and false if some of it may not have. */
  write(data: string): Promise<boolean>;
  resize(size: TerminalSize): void;
  kill(): void;
  /**
   * Ends its program and drops the output that is on its way, until `resume` runs it again. Writes wait for that.
   * It settles once the link has drained.
   */
  pause?(): Promise<unknown>;
  resume?(): void;
}
/** A link is that far behind, and a terminal has sent that much since it last kept up. */
export type Congestion = { lateMs: number; length: number };

export type Dialled = {
  socket: Duplex;
  /** Writes to the socket, taking only what the link has to spare. */
  send(bytes: Feed["bytes"]): Promise<void>;
  /** A link that breaks ends the socket just as the other side would. */
  isLinkWhole(): Promise<boolean>;
};

export type PtyListener = {
  data(data: string): void;
  /** The way to the program broke, and whatever it had not read is lost. It may be run again. */
  interrupted(): void;
  congested?(congestion: Congestion): void;
  exit(cleanly: boolean): void;
};

/** All that the layers above may ask about what kind of machine it is. */
type Abilities = {
  /** A timer may read its memory and its process table without the user having asked for that. */
  bePolled: boolean;
  /** Its quick look notices new sessions and every title. Otherwise, only the titles that tmux rings for. */
  noticeSessions: boolean;
  /** The profile's files are on it, so the paths in the settings mean something there. */
  seeProfile: boolean;
  /** The supervisor and its clients are among its processes. */
  seeSupervisor: boolean;
};

/** A place where sessions run. A method that cannot tell throws, with the cause as its message. */
export interface Machine extends Runner {
  readonly id: string;
  readonly label: string;
  readonly link: Link;
  readonly can: Abilities;
  /** Where our sessions start. */
  readonly socket: Socket;
  readonly tmuxClients: TmuxClients;
  /** Null where every look costs a round trip. */
  readonly pulse: Pulse | null;

  openPty(argv: string[], size: TerminalSize, listener: PtyListener): Promise<Pty>;
  /** For a short program that must begin at once, however full the link is. True if it succeeds without a word. */
  runUrgently(argv: string[], timeoutMs: number): Promise<boolean>;
  /** Runs a program with an input of any length, which takes only what the link has to spare. */
  feed(argv: string[], feed: Feed): Promise<FedResult>;
  /** Connects to a port on its loopback. */
  dial(port: number): Promise<Dialled>;

  memory(): Promise<Memory>;
  listSockets(): Promise<Listings>;
  snapshot(request: SnapshotRequest): Promise<Snapshot>;

  /** A look at those pids that are running, without reading the whole table. A zombie is not. */
  identify(pids: number[]): Promise<RunningProcess[]>;
  /** The look that is taken every second at the panes that stir: at a few processes and small files. It must be very cheap. */
  quickLook(request: { pids: number[]; files: string[]; listen: boolean }): Promise<QuickLook>;
  /** Calls back soon after one of those files changes, or a title does, where that can be told. Returns what stops it. */
  watch(files: string[], changed: (file: string) => void): () => void;
  /** Of their environments, only the named variables are read out. */
  inspect(pids: number[], variables: string[]): Promise<Details[]>;
  efforts(pids: number[]): Promise<Effort[]>;
  sockets(pids: number[]): Promise<OpenSocket[]>;
  /** Of every process, in a session or not. */
  commandLines(): Promise<CommandLine[]>;
  /** Checks each identity again, and then sends it the signals in order. */
  signal(targets: ProcessIdentity[], signals: SignalName[]): Promise<SignalOutcome[]>;

  /** This machine over the same link, with that folder as its home and as the place of its tmux sockets. */
  confinedTo(folder: string): Machine;

  dispose(): void;
}

export async function stillRunning<Target extends ProcessIdentity>(
  machine: Pick<Machine, "identify">,
  targets: Target[],
): Promise<Target[]> {
  if (targets.length === 0) return [];
  const running = new Set((await machine.identify(targets.map(({ pid }) => pid))).map(identityKey));
  return targets.filter((target) => running.has(identityKey(target)));
}
