import type { Handler } from "../handler.ts";

export const nodeScreen: Handler<"node.screen"> = async (core, { nodeId, lines }) => {
  const node = core.layout.node(nodeId);
  const session = core.states.sessionOf(node);
  const text = session
    ? (await core.machines.get(node.session.machine).tmux.capture(session, lines)).text
    : await core.screens.read(nodeId);
  return { text: text?.split("\n").slice(-lines).join("\n") ?? null };
};
