import { LIMITS } from "../../protocol/limits.ts";
import type { SessionRef } from "../../protocol/names.ts";
import type { Activity } from "../sessions/activity.ts";
import type { Claims } from "../sessions/claims.ts";
import { type Fleet, inSessionQueue, type MachineHandle } from "../sessions/handle.ts";
import type { NodeStates } from "../sessions/node-states.ts";
import type { Layout, StoredNode } from "../store/layout.ts";
import { draftNode, projectFor, siteOf } from "./placement.ts";
import type { Runs } from "./runs.ts";

export type AdoptionParts = {
  layout: Layout;
  machines: Fleet;
  states: NodeStates;
  claims: Claims;
  activity: Activity;
  runs: Runs;
};

/** Gives an orphan a node, and stamps it as ours. It keeps its name and its socket. */
export function adopt(
  parts: AdoptionParts,
  handle: MachineHandle,
  ref: SessionRef,
  projectId?: string,
): Promise<StoredNode> {
  const { layout, states, claims, activity, runs } = parts;
  const { machine, tmux, observer } = handle;
  return inSessionQueue(handle, ref, async () => {
    const [session] = await Promise.all([observer.find(ref), claims.refresh(machine)]);
    if (!session)
      throw new Error(`There is no such session: ${ref.name} has ended, or was adopted meanwhile.`);
    const { claim, title } = claims.of(machine.id, session);
    if (claim !== "orphan") throw new Error(`${ref.name} is not an orphan, so it cannot be adopted.`);

    const folder = await tmux.currentFolder(session);
    const project = projectId
      ? layout.project(projectId)
      : projectFor(parts, await siteOf(machine, folder || "/"));
    if (project.machine !== machine.id) throw new Error(`The project ${project.name} is on another machine.`);
    const wanted = {
      folder: folder || project.folder,
      title: (title ?? session.name).slice(0, LIMITS.titleLength),
    };
    const node = runs.begin({
      ...draftNode(parts, project, wanted),
      session: { ...ref, name: session.name },
    });
    await states.during(node.id, "starting", async () => {
      try {
        activity.carryOver(ref.run, node.session.run);
        await runs.adopt(handle, node, session);
      } finally {
        if (!(await observer.find(node.session))) layout.discardNode(node.id);
      }
    });
    return node;
  });
}
