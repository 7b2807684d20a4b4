import type { Handlers } from "../dispatcher.ts";

export const handlers: Handlers<"window"> = {
  "window.attach": ({ layout }, { stream, nodeId, ...view }, caller) =>
    caller.openStream(stream, layout.node(nodeId).session, view),

  "window.report": ({ terminals }, { scheme, ...report }, caller) => {
    if (scheme) terminals.setScheme(scheme);
    caller.report(report);
  },
};
