import type { Handler } from "../handler.ts";

export const nodePin: Handler<"node.pin"> = ({ layout }, { nodeId, pinned }) => {
  layout.saveNodes({ ...layout.node(nodeId), pinned });
  return {};
};
