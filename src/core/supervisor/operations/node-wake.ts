import { confirmResumed, wakeNode } from "../../lifecycle/wake.ts";
import type { Handler } from "../handler.ts";

export const nodeWake: Handler<"node.wake"> = async (core, { nodeId, asShell }, { cause }) => {
  await wakeNode(core, nodeId, cause.by, asShell);
  await confirmResumed(core, nodeId);
  return { name: core.layout.node(nodeId).session.name };
};
