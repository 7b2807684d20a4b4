import { createProject, projectHolding } from "../../lifecycle/placement.ts";
import { assertNotOpen, findResumption, nodeWithConversation } from "../../lifecycle/resume.ts";
import { createNode } from "../../lifecycle/start.ts";
import { wakeNode } from "../../lifecycle/wake.ts";
import { resolveFolder } from "../../machine/folders.ts";
import type { Handler } from "../handler.ts";

export const conversationResume: Handler<"conversation.resume"> = (
  core,
  { agent, id, projectId },
  { cause },
) =>
  core.sessionQueue.run(`conversation ${id}`, async () => {
    const { layout } = core;
    const existing = nodeWithConversation(core, id);
    if (existing) {
      await wakeNode(core, existing.id, cause.by);
      return { nodeId: existing.id, projectId: existing.projectId };
    }

    const asked = projectId ? layout.project(projectId) : null;
    const { machine, title, resumption } = await findResumption(core, agent, id, asked);
    const handle = core.machines.get(machine);
    const folder = await resolveFolder(handle.machine, resumption.folder);
    await assertNotOpen(core, handle, resumption);
    const project = asked ?? projectHolding(layout, machine, folder) ?? createProject(core, machine, folder);
    const node = await createNode(core, project, { folder, title: title || undefined, resumption });
    return { nodeId: node.id, projectId: project.id };
  });
