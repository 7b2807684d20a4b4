import { showMatch } from "../../terminals/find.ts";
import type { Handler } from "../handler.ts";

export const nodeFind: Handler<"node.find"> = async (core, { nodeId, text, nth }) => {
  const node = core.layout.node(nodeId);
  const session = core.states.sessionOf(node);
  if (!session) throw new Error("Its session is not running.");
  const { tmux } = core.machines.get(node.session.machine);
  core.terminals.expectSearch(session.life);
  const count = await showMatch(tmux, session, text, nth);
  // A key typed meanwhile left copy mode before the search entered it.
  core.terminals.expectSearch(session.life);
  return { count };
};
