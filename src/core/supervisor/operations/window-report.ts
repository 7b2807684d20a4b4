import type { Handler } from "../handler.ts";

export const windowReport: Handler<"window.report"> = (_core, report, caller) => {
  caller.report(report);
  return {};
};
