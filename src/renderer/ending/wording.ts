import { formatBytes, plural, sumOrNull } from "../../protocol/format.ts";
import { describeGain } from "../../protocol/receipts.ts";
import type { Reply } from "../../protocol/reply.ts";
import type { Receipt, Session } from "../../protocol/sessions.ts";
import type { Report } from "../ui/Message.tsx";

export type Subject =
  { kind: "session"; name: string; hasNode: boolean } | { kind: "project"; name: string; nodeCount: number };

/** `sessions` is null when they could not be looked up. */
export function describeMemory(sessions: Session[] | null): string {
  if (sessions?.length === 0) return "It has already ended, so no memory returns.";
  const bytes = sessions && sumOrNull(sessions.map((session) => session.memoryBytes));
  return bytes === null
    ? "How much memory returns could not be measured."
    : `This gives back about ${formatBytes(bytes)}.`;
}

export function describeNodes(subject: Subject, sessions: Session[] | null): string {
  if (subject.kind === "project") {
    return `Its canvas and ${plural(subject.nodeCount, "node")} go with it. The folder and its files stay.`;
  }
  const session = sessions?.[0];
  if (!session) return subject.hasNode ? "Its node goes with it." : "No node goes with it.";
  switch (session.claim) {
    case "node":
      return session.project ? `Its node in “${session.project}” goes with it.` : "Its node goes with it.";
    case "orphan":
      return "It is an orphan: no node goes with it.";
    case "other-app":
      return "No node of ours goes with it.";
    case "unknown":
      return "Whether a node goes with it could not be read.";
  }
}

export function cautionsFor(sessions: Session[]): string[] {
  const claims = new Set(sessions.map((session) => session.claim));
  const ports = [...new Set(sessions.flatMap((session) => session.ports ?? []))].sort((a, b) => a - b);
  const services = sessions.flatMap((session) => session.sharedServices);
  return [
    claims.has("other-app") && "Another app or profile claims this session, and will lose it.",
    claims.has("unknown") && "Another app may be using this session.",
    sessions.some(({ attached, claim }) => attached && claim !== "node") &&
      "A tmux client is attached to it.",
    ports.length > 0 && `It is listening on ${ports.length === 1 ? "port" : "ports"} ${ports.join(", ")}.`,
    services.length > 0 &&
      `Shared services are left running: ${services.map(({ kind, pid }) => `${kind} (${pid})`).join(", ")}.`,
  ].filter((caution) => caution !== false);
}

export function reportOn({ kind, name }: Subject, reply: Reply<Receipt>): Report {
  if (!reply.ok) {
    const title = `Could not ${kind === "project" ? "delete" : "end"} “${name}”`;
    return { tone: "failure", title, details: [reply.reason] };
  }
  const details = [
    ...reply.survivors.map(({ pid, command, why }) => `Still running: ${command} (${pid}). ${why}`),
    ...reply.warnings,
  ];
  const done = `${kind === "project" ? "Deleted" : "Ended"} “${name}”`;
  return {
    tone: details.length > 0 ? "warning" : "success",
    title: `${done}: ${describeGain(reply)}.`,
    details,
  };
}
