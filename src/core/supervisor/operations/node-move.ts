import type { Handler } from "../handler.ts";

export const nodeMove: Handler<"node.move"> = ({ layout }, { moves }) => {
  layout.saveNodes(...moves.map(({ nodeId, frame }) => ({ ...layout.node(nodeId), frame })));
  return {};
};
