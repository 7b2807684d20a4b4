import type { Outsider } from "../../../../protocol/outside.ts";
import type { Process, Session } from "../../../../protocol/sessions.ts";
import { type Cpu, cpuOf, type Weight } from "./view.ts";

export type GroupLine = {
  kind: "machine" | "section" | "group";
  key: string;
  title: string;
  note: string;
  open: boolean;
  weight: Weight;
  /** The strays that its button ends. */
  ends?: { label: string; strays: Process[] };
  /** The outside agents that its button brings in. */
  imports?: Outsider[];
};
export type SessionLine = { kind: "session"; key: string; session: Session; open: boolean };
export type ProcessLine = {
  kind: "process";
  key: string;
  process: Process;
  depth: number;
  /** Null for a stray. */
  session: Session | null;
  /** Where it is from, when the lines above do not say. */
  origin?: string;
};
type OutsiderLine = { kind: "outsider"; key: string; outsider: Outsider };
type NoteLine = { kind: "note"; key: string; text: string; warning?: boolean };

/** The list is flat, so that one virtualiser draws groups, rows and open trees alike. */
export type Line = GroupLine | SessionLine | OutsiderLine | ProcessLine | NoteLine;

export const LINE_HEIGHTS: Record<Line["kind"], number> = {
  machine: 38,
  section: 34,
  group: 34,
  session: 66,
  outsider: 66,
  process: 28,
  note: 28,
};

export const weighProcesses = (processes: Process[], cpu: Cpu): Weight => ({
  bytes: processes.map((process) => process.memoryBytes),
  cpu: cpuOf(processes, cpu),
  lastActiveAt: null,
});

/** A group has been idle for as long as its most recently active session. */
export function weighSessions(sessions: Session[], cpu: Cpu): Weight {
  const times = sessions.flatMap((session) => session.lastActiveAt ?? []);
  const members = sessions.flatMap((session) => session.processes ?? []);
  return {
    bytes: sessions.map((session) => session.memoryBytes),
    cpu: cpuOf(members, cpu),
    lastActiveAt: times.length === 0 ? null : Math.max(...times),
  };
}
