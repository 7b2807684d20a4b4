import { LOCAL } from "../../protocol/places.ts";
import { nameOf } from "../../protocol/profiles.ts";
import type { Project } from "../../protocol/workspace.ts";
import { recognise } from "../agents/recognise.ts";
import type { Resumption } from "../agents/running-agent.ts";
import { listedSessions } from "../machine/snapshot.ts";
import type { MachineHandle } from "../sessions/machines.ts";
import type { StoredNode } from "../store/layout.ts";
import type { Core } from "../supervisor/core.ts";

const nodesWithConversation = ({ layout }: Core, conversation: string): StoredNode[] =>
  layout.nodes().filter(({ resumption }) => resumption?.conversation === conversation);

const isAwake = ({ states }: Core, node: StoredNode) => ["starting", "live"].includes(states.of(node).state);

/** Two nodes hold one conversation when it is resumed by hand while its own node sleeps. The awake one counts. */
export function nodeWithConversation(core: Core, conversation: string): StoredNode | undefined {
  const nodes = nodesWithConversation(core, conversation);
  return nodes.find((node) => isAwake(core, node)) ?? nodes[0];
}

/** Throws if another node has this one's conversation, even one whose agent has no process yet. */
export function assertNoAwakeTwin(core: Core, { id, resumption, session }: StoredNode): void {
  if (!resumption?.conversation) return;
  const twin = nodesWithConversation(core, resumption.conversation).find(
    (other) => other.id !== id && other.session.machine === session.machine && isAwake(core, other),
  );
  if (twin) throw new Error(`That conversation is open in the session ${twin.session.name}.`);
}

/** The name of the session in which an agent has that conversation open. */
export function sessionWithConversation(
  { observer, tracker }: MachineHandle,
  conversation: string,
): string | undefined {
  const sessions = observer.listings ? listedSessions(observer.listings) : [];
  return sessions.find(({ life }) =>
    tracker.agentsOf(life).some((running) => running.conversation === conversation),
  )?.name;
}

/** Machines that share a home share the agents' stores too, so each of them lists the others' conversations. */
function assertNotOpenElsewhere({ otherProfiles }: Core, conversation: string): void {
  const other = otherProfiles.read().find(({ awake }) => awake.includes(conversation));
  if (other)
    throw new Error(
      `That conversation was last seen open on ${nameOf(other)}. Put it to sleep or end it there, or take that profile over: "moorage profiles take ${other.key}".`,
    );
}

/** Throws if any process has the conversation open, in tmux or outside it. So does a machine that cannot say. */
export async function assertNotOpen(
  core: Core,
  handle: MachineHandle,
  resumption: Resumption & { conversation: string },
) {
  const { machine, tracker } = handle;
  const { conversation } = resumption;
  const agent = core.agents.named(resumption.agent);
  if (machine.id === LOCAL) assertNotOpenElsewhere(core, conversation);
  await tracker.refresh();
  const session = sessionWithConversation(handle, conversation);
  if (session) throw new Error(`That conversation is open in the session ${session}.`);

  const [processes, holders = []] = await Promise.all([
    machine.commandLines(),
    agent.integration?.holders?.(machine, resumption, conversation),
  ]);
  // An agent that says what it has open is believed over its arguments, which `/clear` leaves stale.
  const claims = (process: (typeof processes)[number]) =>
    agent.integration?.holders
      ? holders.includes(process.pid)
      : process.argv.some((word) => word.endsWith(conversation));
  const holder = processes.find((process) => claims(process) && recognise([agent], process));
  if (holder)
    throw new Error(
      `That conversation is open in another ${agent.label} (pid ${holder.pid}). Go on there, or end it first.`,
    );
}

/** How to resume a conversation that no node has: as it last ran here, or else as the agent's store tells. */
export async function findResumption(
  core: Core,
  agentName: string,
  conversation: string,
  project: Project | null,
) {
  const ended = core.ended.all().find(({ resumption }) => resumption.conversation === conversation);
  if (ended && (!project || project.machine === ended.machine)) return ended;
  if (!project) throw new Error("That conversation is no longer among the recently ended.");

  const handle = core.machines.get(project.machine);
  const agent = core.agents.named(agentName);
  const stored = (await core.agents.conversations(handle, agent, project)).find(
    ({ id }) => id === conversation,
  );
  if (!stored) throw new Error(`${agent.label} has no such conversation in ${project.folder}.`);
  const { place } = await core.agents.login(handle);
  const launcher = agent.commands.slice(0, 1);
  const resumption = {
    ...place,
    folder: stored.folder,
    agent: agent.name,
    conversation,
    launcher,
    flags: [],
  };
  return {
    machine: project.machine,
    title: stored.title?.replace(/\s+/g, " ").trim().slice(0, 60),
    resumption,
  };
}
