import { identityKey } from "../../protocol/identity.ts";
import type { LinkState } from "../../protocol/machines.ts";
import type { Memory } from "../../protocol/memory.ts";
import type { ProcessIdentity } from "../../protocol/names.ts";
import type { Announcer } from "../support/announcer.ts";
import type { Listings, ProcessRow, Snapshot, SnapshotRequest } from "./snapshot.ts";
import type { TmuxClients } from "./tmux-clients.ts";

export type RunOptions = { timeoutMs: number; input?: string };
export type RunResult = { status: number; stdout: string; stderr: string };

/** 0 sends nothing, and tells whether we may. */
export type SignalName = 0 | "SIGHUP" | "SIGTERM" | "SIGKILL" | "SIGSTOP" | "SIGCONT" | "SIGUSR1";
/** `denied` is `EPERM`: the process is not ours. */
export type SignalOutcome = "sent" | "gone" | "denied";

export type Glimpse = ProcessIdentity & { cpuMs: number };

export type Front = Pick<ProcessRow, "pid" | "start" | "name" | "groupId" | "frontGroupId" | "stopped">;

export type Peek = {
  /** A pid that is missing is gone. */
  processes: Map<number, Front>;
  /** Null for a file that is missing or unreadable. */
  files: Map<string, string | null>;
  /** A title or a mailbox has changed since the last peek that listened. */
  tmuxChanged: boolean;
};

export type Details = {
  pid: number;
  folder: string | null;
  variables: Record<string, string>;
  openFiles: string[];
};

export type CommandLine = Pick<ProcessRow, "pid" | "name" | "argv">;

export type TerminalSize = { cols: number; rows: number };

export interface Pty {
  /** The local process that holds it. */
  readonly pid: number;
  write(data: string): void;
  resize(size: TerminalSize): void;
  kill(): void;
}
export type PtyListener = { data(data: string): void; exit(cleanly: boolean): void };

/** How a machine that is not this one is reached. */
export interface Link {
  readonly destination: string;
  readonly state: LinkState;
  /** Why it is down, as a sentence. */
  readonly reason: string | null;
  readonly changed: Announcer;
  /** A link that is kept comes up unasked, and again after it drops. Any other closes when it is idle. */
  keep(kept: boolean): void;
  connect(): Promise<void>;
  disconnect(): void;
}

/** A place where sessions run. A method that cannot tell throws, with the cause as its message. */
export interface Machine {
  readonly id: string;
  readonly label: string;
  /** Null for the machine that the supervisor runs on. */
  readonly link: Link | null;
  readonly tmuxClients: TmuxClients;

  /** Throws if the program could not be run or took too long. Its own failure is in `status`. */
  run(argv: string[], options: RunOptions): Promise<RunResult>;
  openPty(argv: string[], size: TerminalSize, listener: PtyListener): Promise<Pty>;

  memory(): Promise<Memory>;
  listSockets(): Promise<Listings>;
  snapshot(request: SnapshotRequest): Promise<Snapshot>;

  /** A look at those pids that are running, without reading the whole table. A zombie is not. */
  identify(pids: number[]): Promise<Glimpse[]>;
  /** The look that is taken every second, at a few processes and small files. It must be very cheap. */
  peek(request: { pids: number[]; files: string[]; listen: boolean }): Promise<Peek>;
  /** Of their environments, only the named variables are read out. */
  inspect(pids: number[], variables: string[]): Promise<Details[]>;
  /** Of every process, in a session or not. */
  commandLines(): Promise<CommandLine[]>;
  /** Checks each identity again, and then sends it the signals in order. */
  signal(targets: ProcessIdentity[], signals: SignalName[]): Promise<SignalOutcome[]>;

  /** This machine over the same link, with that folder as its home and as the place of its tmux sockets. */
  confinedTo(folder: string): Machine;

  dispose(): void;
}

export const isReachable = ({ link }: Machine): boolean =>
  !link || link.state === "up" || link.state === "blip";

export async function stillRunning<Target extends ProcessIdentity>(
  machine: Pick<Machine, "identify">,
  targets: Target[],
): Promise<Target[]> {
  if (targets.length === 0) return [];
  const running = new Set((await machine.identify(targets.map(({ pid }) => pid))).map(identityKey));
  return targets.filter((target) => running.has(identityKey(target)));
}
