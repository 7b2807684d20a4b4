import type { Origin } from "../../protocol/messages.ts";
import type { SessionRef } from "../../protocol/names.ts";
import type { InputOf, OperationName } from "../../protocol/operations.ts";
import { type Deed, whyNotDelegated } from "../policy/delegation.ts";
import { OUTSIDE } from "../store/marks.ts";
import type { Core } from "./core.ts";

/** The agent that runs a command: the id of its node, or `OUTSIDE`. Null for a person, or a person's script. */
export async function agentBehind(
  { machines, reader, layout }: Core,
  origin: Origin | undefined,
): Promise<string | null> {
  if (!origin?.run && !origin?.isAgent) return null;
  const { machine, observer, tracker } = machines.local;
  await reader.read(machines.local, "quick");
  // Some agents give their servers hardly any variables.
  const session =
    observer.sessions.find(({ run }) => run === origin.run) ??
    observer.sessions.find(({ run }) => observer.membersOf(run).some(({ pid }) => pid === origin.pid));
  const isAgent =
    origin.isAgent ||
    (session &&
      tracker
        .panesOf(session.run)
        .some(({ pane, running, isVacant }) => pane.id === origin.pane && running && !isVacant));
  if (!isAgent) return null;
  return (session && layout.nodeOf({ ...session, machine: machine.id })?.id) ?? OUTSIDE;
}

export function assertDelegated({ settings }: Core, agent: string | null, deed: Deed): void {
  const refusal = agent && whyNotDelegated(agent, deed, settings.read().values);
  if (refusal) throw new Error(refusal);
}

const touch = ({ marks }: Core, ...nodeIds: (string | null | undefined)[]): Deed => ({
  kind: "touch",
  starters: nodeIds.map((id) => marks.of(id ?? null).starter),
});
const ofSession = (core: Core, { session }: { session: SessionRef }) => [
  touch(core, core.layout.nodeOf(session)?.id),
];
const ofPrompt = (core: Core, { id }: { id: string }) => [touch(core, core.prompts.find(id)?.nodeId)];
const any = (): Deed[] => [{ kind: "touch any" }];

/** The operations that a command can call, and that prompt, answer, sleep or end something. */
const DEEDS: { [Name in OperationName]?: (core: Core, input: InputOf<Name>) => Deed[] } = {
  "prompt.send": (core, { nodeId }) => [touch(core, nodeId)],
  "prompt.force": ofSession,
  "prompt.retry": ofPrompt,
  "prompt.cancel": ofPrompt,
  "prompt.first": ofPrompt,
  "budget.move": (core, { nodeId }) => [touch(core, nodeId)],
  "budget.admit": any,
  "budget.withdraw": (core, { nodeId }) => [touch(core, nodeId)],
  "turn.answer": (core, input) => [{ kind: "answer" }, ...ofSession(core, input)],
  "turn.choose": (core, input) => [{ kind: "answer" }, ...ofSession(core, input)],
  "worktree.remove": (_core, { discard }) => (discard ? any() : []),
  "session.sleep": ofSession,
  "session.end": ofSession,
  "process.end": any,
  "process.pause": any,
  "reaper.run": any,
  "free.run": any,
  "outside.import": any,
  "doctor.mend": any,
  "guest.admit": any,
};

export const deedsOf = (core: Core, name: OperationName, input: unknown): Deed[] =>
  DEEDS[name]?.(core, input as never) ?? [];
