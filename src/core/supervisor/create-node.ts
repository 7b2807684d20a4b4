import { promptOf } from "../../protocol/message-text.ts";
import type { InputOf, OutputOf } from "../../protocol/operations.ts";
import { reasonOf, unwrap } from "../../protocol/reply.ts";
import { gistOf } from "../accounting/gist.ts";
import { projectFor, siteOf } from "../lifecycle/placement.ts";
import { noteCheckouts } from "../lifecycle/tasks/changes.ts";
import { setTask } from "../lifecycle/tasks/titles.ts";
import type { Seat } from "../lifecycle/tasks/worktrees.ts";
import { resolveFolder } from "../machine/folders.ts";
import type { StoredNode } from "../store/layout.ts";
import { pollUntil } from "../support/clock.ts";
import { senderOf, wayOf } from "./callers.ts";
import type { Core } from "./core.ts";
import type { Caller } from "./dispatcher.ts";

type Input = InputOf<"node.create"> & { id: string };

/** How long the caller of a queued start waits for room that is on its way. */
const PATIENCE_MS = 20_000;

const STARTED_BEFORE =
  "An earlier try had started it already, as it was asked for then. If the prompt has been changed since, that agent gets the new one too.";

/** What an earlier call with that id has made. A node whose session never came is taken away, to be made again. */
async function madeBefore({ layout, marks, machines, states }: Core, id: string): Promise<StoredNode | null> {
  const node = layout.findNode(id);
  if (!node) return null;
  unwrap((await machines.get(node.session.machine).observer.list())[node.session.socket]);
  if (states.sessionOf(node) || node.sleep || node.resumption || marks.of(id).unstarted)
    return layout.node(id);
  layout.discardNode(id);
  return null;
}

async function make(
  core: Core,
  { place, agent, flags = [], prompt, force, worktree, ...wanted }: Input,
  caller: Caller,
) {
  const { layout, machines, agents, starts, worktrees, isResident } = core;
  const command = agent ? [...agents.named(agent).commands.slice(0, 1), ...flags] : wanted.command;
  if (prompt && !command) throw new Error("A prompt needs an agent to start.");
  const [starter, sender] = [await caller.agent(), await senderOf(caller)];
  const named = "projectId" in place ? layout.project(place.projectId) : place;
  const handle = machines.get(named.machine);
  // tmux is asked first, so that a start which cannot work leaves no empty project behind.
  const [folder] = await Promise.all([
    resolveFolder(handle.machine, place.folder ?? named.folder),
    handle.tmux.version(),
  ]);
  // A lone command would leave nobody to serve the queue.
  const mayWait = isResident && !force && (!caller.isPerson || prompt !== undefined);
  const request = {
    way: mayWait ? "newcomer" : wayOf(caller, force),
    willWork: prompt !== undefined,
    starter,
    sender,
  } as const;
  const site = "projectId" in place ? place : await siteOf(handle.machine, folder);
  const create = (seat: Partial<Seat>) => {
    const project = "projectId" in site ? layout.project(site.projectId) : projectFor(core, site);
    const variables = { ...(seat.port && { MOORAGE_PORT: String(seat.port) }), ...wanted.variables };
    return starts.create(project, { ...wanted, command, folder, variables, ...seat }, request);
  };
  const made = await (worktree
    ? worktrees.within(handle, folder, worktree, create)
    : worktrees.joining(handle, folder, create));
  // Before its agent can commit. Without git there is no branch to tell.
  await noteCheckouts(core, handle, [made.node]).catch(() => {});
  const task = gistOf(prompt);
  if (task && layout.findNode(made.node.id)) setTask(core, handle, made.node.id, task);
  if (agent && !prompt && isResident && !made.node.sleep) starts.followStart(made.node, agents.named(agent));
  return made;
}

/** Null once a node that has no prompt has started. Otherwise, where it stands in the queue. */
async function whyQueued(
  { queue, layout, marks }: Core,
  { id, session }: StoredNode,
): Promise<string | null> {
  const isComing = () =>
    queue.has(id) && (queue.isAdmitted(id) || (queue.verdictOn(id)?.action ?? "soon") === "soon");
  await pollUntil(() => !isComing(), PATIENCE_MS);
  if (!marks.of(id).unstarted || queue.isAdmitted(id)) return null;
  const queued = queue.placesOn(session.machine).find(({ node }) => node.id === id);
  if (!queued)
    throw new Error(
      `${layout.mention(session)} was made, but does not run. ${layout.node(id).sleep?.reason}`,
    );
  return `It is number ${queued.place} in the queue. ${queued.reason}`;
}

export async function createNode(core: Core, input: Input, caller: Caller): Promise<OutputOf<"node.create">> {
  const { prompts, promptQueue, queue } = core;
  const prompt = input.prompt === undefined ? undefined : promptOf(input.prompt);
  if (prompt) prompts.assertRoomFor(prompt);
  const before = await madeBefore(core, input.id);
  const { node, warnings } = before
    ? { node: before, warnings: prompt ? [STARTED_BEFORE] : [] }
    : await make(core, { ...input, prompt }, caller);
  const { id: nodeId, projectId, folder, session } = node;
  const made = { nodeId, projectId, folder, name: session.name, warnings };
  if (!prompt) {
    const reason = await whyQueued(core, node);
    return { ...made, queued: reason !== null, reason };
  }
  try {
    return { ...made, ...(await promptQueue.sendFirst(nodeId, prompt)) };
  } catch (error) {
    queue.leave(nodeId);
    throw new Error(
      `${core.layout.mention(session)} was ${node.sleep ? "made" : "started"}. ${reasonOf(error)}`,
    );
  }
}
