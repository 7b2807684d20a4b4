import { findJob } from "../accounting/jobs.ts";
import { memberRows } from "../accounting/targets.ts";
import { memoryOf } from "../accounting/totals.ts";
import type { RunningAgent } from "../agents/running-agent.ts";
import { listedSessions, type ProcessRow, type TmuxSession } from "../machine/snapshot.ts";
import type { Candidate } from "../policy/spare.ts";
import type { Core } from "../supervisor/core.ts";
import { isOursToShow } from "../tmux/listing.ts";
import type { MachineHandle } from "./machines.ts";
import type { Observation } from "./observer.ts";

function describeAgents(core: Core, life: string, [running, another]: RunningAgent[]): Candidate["agent"] {
  if (!running) return null;
  return {
    turn: running.turn,
    typedSinceTurn: core.activity.typedSinceTurn(life),
    pending: running.pending,
    unresumable: another
      ? "It holds more than one agent, and only one could be resumed."
      : running.presence.unresumable,
  };
}

function whyUnseen({ panes, hasUnreadablePane }: TmuxSession, rows: ProcessRow[]): string | null {
  if (hasUnreadablePane) return "What tmux says of one of its panes could not be understood.";
  const seesPanes = panes.every((pane) => rows.some(({ pid }) => pid === pane.pid));
  return seesPanes ? null : "One of its panes was not in the process table.";
}

/** Gathers the evidence that every policy judges by. */
export function candidateOf(
  core: Core,
  { machine, tracker }: MachineHandle,
  { account }: Observation,
  session: TmuxSession,
): Candidate {
  const { socket, name, life } = session;
  const ref = { machine: machine.id, socket, name, life };
  const node = core.layout.nodeOf(ref);
  const { claim, title } = core.claims.of(machine.id, session);
  const group = account.ok ? account.groups.get(life) : undefined;
  const rows = memberRows(group ? [group] : []);
  const agents = tracker.agentsOf(life);
  const uninspected = account.ok ? whyUnseen(session, rows) : account.reason;
  return {
    ref,
    title,
    claim,
    watched: core.attention.isWatched(session),
    pinned: node?.pinned ?? false,
    onOpenCanvas: Boolean(node && core.claimants.hasWindow && core.layout.project(node.projectId).open),
    uninspected,
    job: group
      ? findJob(
          group,
          agents.map(({ found }) => found.row),
        )
      : null,
    agent: describeAgents(core, life, agents),
    lastActiveAt: core.activity.lastActiveAt(life),
    memoryBytes: group && !uninspected ? memoryOf(rows) : null,
  };
}

export const candidatesOf = (core: Core, handle: MachineHandle, observation: Observation): Candidate[] =>
  listedSessions(observation.listings)
    .filter(isOursToShow)
    .map((session) => candidateOf(core, handle, observation, session));

/** Looks for the transcripts of those that could otherwise be resumed. The answer shows in their presence. */
export async function checkTranscripts({ machine, tracker }: MachineHandle, lives: string[]): Promise<void> {
  for (const life of lives) await tracker.agentOf(life)?.checkTranscript(machine);
}
