import type { Handler } from "../handler.ts";

export const terminalAttach: Handler<"terminal.attach"> = async (
  { layout },
  { stream, nodeId, ...size },
  caller,
) => {
  await caller.openStream(stream, layout.node(nodeId).session, size);
  return {};
};
