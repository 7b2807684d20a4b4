import type { Memory } from "../../protocol/memory.ts";
import type { ProcessIdentity } from "../../protocol/names.ts";
import type { CommandLine, Details, Effort, OpenSocket, ProcessState, RunningProcess } from "./machine.ts";
import type { StartingPoints } from "./relevance.ts";
import type { runProgram } from "./run-program.ts";
import type { ProcessRow, SnapshotRequest } from "./snapshot.ts";

export type TableDepth = Pick<SnapshotRequest, "memory" | "ports" | "agents">;

/** What an operating system must supply for this computer to be a machine. */
export interface Platform {
  memory(): Promise<Memory>;
  /** The starting points come later, so that the table is read while tmux is still answering. */
  table(depth: TableDepth, startingPoints: Promise<StartingPoints>): Promise<ProcessRow[]>;
  identify(pids: number[]): Promise<RunningProcess[]>;
  processStates(pids: number[]): Promise<Map<number, ProcessState>>;
  /** How long a process has run, to the nanosecond. Null if only a program could tell. */
  runTime(pid: number): number | null;
  inspect(pids: number[], variables: string[]): Promise<Details[]>;
  efforts(pids: number[]): Promise<Effort[]>;
  sockets(pids: number[]): Promise<OpenSocket[]>;
  commandLines(): Promise<CommandLine[]>;
  /** The tmux server that still listens on a socket path which no longer leads to it. */
  hiddenServer(socketPath: string): Promise<ProcessIdentity | null>;
  runForSweep: typeof runProgram;
  dispose(): void;
}
