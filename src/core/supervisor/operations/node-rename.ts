import { inSessionQueue } from "../../lifecycle/end-session.ts";
import { stampOf } from "../../lifecycle/start.ts";
import type { Handler } from "../handler.ts";

export const nodeRename: Handler<"node.rename"> = async (core, { nodeId, title }) => {
  const renamed = { ...core.layout.node(nodeId), title };
  core.layout.saveNodes(renamed);
  // The stamp's title is only for other profiles to show, so a session out of reach keeps the old one.
  await inSessionQueue(core, renamed.session, async () => {
    const node = core.layout.node(nodeId);
    const session = core.states.sessionOf(node);
    if (session) await core.machines.get(node.session.machine).tmux.stamp(session, stampOf(core, node));
  }).catch(() => {});
  return {};
};
