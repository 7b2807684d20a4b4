import { LIMITS } from "../../protocol/limits.ts";
import type { SessionRef } from "../../protocol/names.ts";
import type { StoredNode } from "../store/layout.ts";
import type { Core } from "../supervisor/core.ts";
import { inSessionQueue } from "./end-session.ts";
import { createProject, projectHolding } from "./placement.ts";
import { beginRun, draftNode, stampOf } from "./start.ts";

/** Gives an orphan a node, and stamps it as ours. It keeps its name and its socket. */
export function adoptSession(core: Core, ref: SessionRef, projectId?: string): Promise<StoredNode> {
  return inSessionQueue(core, ref, async () => {
    const { tmux, observer } = core.machines.get(ref.machine);
    const session = await observer.find(ref);
    if (!session)
      throw new Error(`There is no such session: ${ref.name} has ended, or was adopted meanwhile.`);
    await core.claims.refresh(ref.machine);
    const { claim, title } = core.claims.of(ref.machine, session);
    if (claim !== "orphan") throw new Error(`${ref.name} is not an orphan, so it cannot be adopted.`);

    const folder = await tmux.currentFolder(session);
    const project = projectId
      ? core.layout.project(projectId)
      : (projectHolding(core.layout, ref.machine, folder) ?? createProject(core, ref.machine, folder || "/"));
    if (project.machine !== ref.machine)
      throw new Error(`The project ${project.name} is on another machine.`);

    const wanted = {
      folder: folder || project.folder,
      title: (title ?? session.name).slice(0, LIMITS.titleLength),
    };
    const node = beginRun(core, {
      ...draftNode(core, project, wanted),
      session: { ...ref, name: session.name },
    });
    await core.states.during(node.id, "starting", async () => {
      try {
        core.activity.carryOver(ref.life, node.session.life);
        await tmux.adopt(session, stampOf(core, node), core.settings.values["terminal.scrollback"]);
      } finally {
        if (!(await observer.find(node.session))) core.layout.removeNode(node.id);
      }
    });
    return node;
  });
}
