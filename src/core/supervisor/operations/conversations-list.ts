import { reasonOf } from "../../../protocol/reply.ts";
import { nodeWithConversation, sessionWithConversation } from "../../lifecycle/resume.ts";
import type { Handler } from "../handler.ts";

export const conversationsList: Handler<"conversations.list"> = async (core, { projectId, refresh }) => {
  const project = core.layout.project(projectId);
  const handle = core.machines.get(project.machine);
  const { installed } = await core.agents.login(handle);
  const agents = core.agents.all().filter(({ name, integration }) => integration && installed.has(name));

  const warnings: string[] = [];
  const lists = agents.map(async (agent) => {
    const stored = await core.agents.conversations(handle, agent, project, refresh).catch((error) => {
      warnings.push(`The conversations of ${agent.label} could not be read. ${reasonOf(error)}`);
      return [];
    });
    return stored.map(({ id, title, updatedAt }) => {
      const node = nodeWithConversation(core, id);
      const live =
        Boolean(sessionWithConversation(handle, id)) ||
        (node ? ["starting", "live"].includes(core.states.of(node).state) : false);
      return { agent: agent.name, label: agent.label, id, title, updatedAt, live, nodeId: node?.id ?? null };
    });
  });
  const conversations = (await Promise.all(lists)).flat().sort((a, b) => b.updatedAt - a.updatedAt);
  if (conversations.length === 0 && warnings.length > 0) throw new Error(warnings.join(" "));
  return { conversations, warnings };
};
