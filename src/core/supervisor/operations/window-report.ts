import type { Handler } from "../handler.ts";

export const windowReport: Handler<"window.report"> = (_core, { visible }, caller) => {
  caller.setVisible(visible);
  return {};
};
