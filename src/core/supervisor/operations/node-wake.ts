import { wakeNode } from "../../lifecycle/start.ts";
import type { Handler } from "../handler.ts";

export const nodeWake: Handler<"node.wake"> = async (core, { nodeId }) => {
  await wakeNode(core, nodeId);
  return { name: core.layout.node(nodeId).session.name };
};
