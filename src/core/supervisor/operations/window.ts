import type { Handlers } from "../dispatcher.ts";

export const handlers: Handlers<"window"> = {
  "window.attach": ({ layout }, { stream, nodeId, ...size }, caller) =>
    caller.openStream(stream, layout.node(nodeId).session, size),

  "window.report": (_core, report, caller) => caller.report(report),
};
