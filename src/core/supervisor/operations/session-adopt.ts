import { adoptSession } from "../../lifecycle/adopt.ts";
import type { Handler } from "../handler.ts";

export const sessionAdopt: Handler<"session.adopt"> = async (core, { session, projectId }) => {
  const node = await adoptSession(core, session, projectId);
  return { nodeId: node.id, projectId: node.projectId };
};
