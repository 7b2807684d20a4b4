import type { Memory } from "../../../protocol/memory.ts";
import type { ProcessIdentity } from "../../../protocol/names.ts";
import { outputOf, quote } from "../../support/programs.ts";
import type { Answers, Sections } from "../fences.ts";
import type { ProcessState, SignalName, SignalOutcome } from "../machine.ts";
import type { Platform } from "../platform.ts";
import type { StartingPoints } from "../relevance.ts";
import type { ProcessRow, SnapshotRequest } from "../snapshot.ts";
import type { Lane } from "./master.ts";

/** Scripts to send along with others, and how to read what they print. Reading throws if it cannot tell. */
export type Probe<Result, Name extends string = string, Given = void> = {
  sections: Sections<Name>;
  read(answers: Answers<Name>, given: Given): Result | Promise<Result>;
};

export type RunProbe = <Result, Name extends string>(
  lane: Lane,
  probe: Probe<Result, Name>,
) => Promise<Result>;

/** What an operating system must supply for a machine to be reached over SSH. */
export interface RemoteSystem
  extends Pick<Platform, "identify" | "inspect" | "efforts" | "sockets" | "commandLines"> {
  readonly sweepTimeoutMs: number;
  memory: Probe<Memory>;
  table(request: SnapshotRequest): Probe<ProcessRow[], string, StartingPoints>;
  processStates(pids: number[]): Probe<Map<number, ProcessState>>;
  /** Runs with every listing, and prints what spares `hiddenServer` a search most of the time. */
  readonly socketClue: string;
  hiddenServer(socketPath: string, clue: string): Promise<ProcessIdentity | null>;
  /** Defines `same PID BOOT START`, which succeeds if that very process runs, and gives 2 if it cannot tell. */
  readonly sameProcess: string;
  startWord(start: number): string;
}

/** Checks each identity there, right before its signals, and prints one outcome a line. */
export function signalProbe(
  system: RemoteSystem,
  targets: ProcessIdentity[],
  signals: SignalName[],
): Probe<SignalOutcome[], "signal"> {
  const names = signals.map((signal) => String(signal).replace("SIG", "")).join(" ");
  const calls = targets.map(
    ({ pid, boot, start }) => `hit ${quote(String(pid), boot, system.startWord(start))}`,
  );
  const script = `${system.sameProcess}
hit() {
  same "$@"; case $? in 0) ;; 1) echo gone; return;; *) exit 1;; esac
  for signal in ${names}; do
    kill -s $signal "$1" 2>/dev/null || { if same "$@"; then echo denied; else echo gone; fi; return; }
  done
  echo sent
}
${calls.join("\n")}`;
  return {
    sections: { signal: script },
    read({ signal }) {
      const outcomes = outputOf("Signalling", signal).match(/^(sent|gone|denied)$/gm) ?? [];
      if (outcomes.length !== targets.length)
        throw new Error("The machine did not say which signals were sent.");
      return outcomes as SignalOutcome[];
    },
  };
}
