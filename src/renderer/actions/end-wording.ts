import { indexBy } from "../../protocol/collections.ts";
import { formatBytes, plural, sumOrNull } from "../../protocol/format.ts";
import { tellApart } from "../../protocol/namesakes.ts";
import type { Process, Session, Stray } from "../../protocol/sessions.ts";
import type { Names } from "../supervisor/names.ts";
import type { Subject } from "../window/confirmation.ts";

const portsOf = (holders: { ports: number[] | null }[]): number[] =>
  [...new Set(holders.flatMap((holder) => holder.ports ?? []))].sort((one, other) => one - other);

export const namePorts = (ports: number[]): string =>
  `${ports.length === 1 ? "port" : "ports"} ${ports.join(", ")}`;

type Holder = { memoryBytes: number | null; ports: number[] | null };

export function headingsOf(subject: Subject): { title: string; action: string } {
  if (subject.kind === "project") return { title: `Delete “${subject.name}”?`, action: "Delete project" };
  if (subject.kind === "session") return { title: `End “${subject.name}”?`, action: "End session" };
  const action = `End ${plural(subject.count, "session")}`;
  return { title: `${action}?`, action };
}

export function describeReturn(ending: Holder[], spared: Holder[] = []): string {
  const all = sumOrNull(ending.map((holder) => holder.memoryBytes));
  const kept = sumOrNull(spared.map((holder) => holder.memoryBytes));
  return all === null || kept === null
    ? "How much memory returns could not be measured."
    : `This gives back about ${formatBytes(Math.max(0, all - kept))}.`;
}

/** `sessions` is null when they could not be looked up. */
export function describeMemory(sessions: Session[] | null, spared: Process[]): string {
  if (sessions === null) return "How much memory returns could not be measured.";
  if (sessions.length === 0) return "Nothing runs in it, so no memory returns.";
  return describeReturn(sessions, spared);
}

export function describeNodes(subject: Subject, sessions: Session[] | null, names: Names): string {
  if (subject.kind === "project") {
    const agents = subject.nodes.some(({ conversation }) => conversation)
      ? " Its conversations go to the recently ended."
      : "";
    return `Its canvas and ${plural(subject.nodes.length, "node")} go with it.${agents} The folder and its files stay.`;
  }
  if (subject.kind === "sessions") {
    if (sessions?.length !== subject.count) return "Their nodes, if they have any, go with them.";
    const count = sessions.filter((session) => session.claim === "node").length;
    return count === 0
      ? "No node of ours goes with them."
      : `${plural(count, "node goes", "nodes go")} with them.`;
  }
  const session = sessions?.[0];
  if (!session) return subject.hasNode ? "Its node goes with it." : "No node goes with it.";
  switch (session.claim) {
    case "node":
      return session.project
        ? `Its node in “${names.projectOf(session)}” goes with it.`
        : "Its node goes with it.";
    case "orphan":
      return "It is an orphan: no node goes with it.";
    case "other-app":
      return "No node of ours goes with it.";
    case "unknown":
      return "Whether a node goes with it could not be read.";
  }
}

export function portCautions(ending: Holder[], spared: Holder[] = []): string[] {
  const kept = portsOf(spared);
  const closing = portsOf(ending).filter((port) => !kept.includes(port));
  return [
    closing.length > 0 && `This closes ${namePorts(closing)}.`,
    ending.some(({ ports }) => ports === null) && "Listening ports could not be read.",
  ].filter((caution) => caution !== false);
}

export function cautionsFor(sessions: Session[], spared: Process[], names: Names): string[] {
  const which = (test: (session: Session) => boolean) => {
    const found = sessions.filter(test).map((session) => `“${names.of(session)}”`);
    return found.length > 0 && (sessions.length === 1 ? "this session" : found.join(", "));
  };
  const claimed = which(({ claim }) => claim === "other-app");
  const unknown = which(({ claim }) => claim === "unknown");
  const attached = which((session) => session.attached && session.claim !== "node");
  const services = sessions.flatMap((session) => session.sharedServices);
  return [
    claimed && `Another app or profile will lose ${claimed}, which it claims.`,
    unknown && `Another app may be using ${unknown}.`,
    attached && `A tmux client is attached to ${attached}.`,
    ...portCautions(sessions, spared),
    services.length > 0 &&
      `Shared services are left running, with all below them: ${services.map(({ kind, pid }) => `${kind} (${pid})`).join(", ")}.`,
  ].filter((caution) => caution !== false);
}

/** What the sessions that these strays came from are called, by run. Two runs may have had one name. */
export function originsOf(strays: Stray[]): Map<string, string> {
  const firsts = [...indexBy(strays, ({ run }) => run).values()].sort((a, b) => a.startedAt - b.startedAt);
  const told = tellApart(firsts, ({ title, session }) => title ?? session);
  return new Map([...told].map(([{ run }, name]) => [run, name]));
}
