import { readClosings, runClosing } from "../../lifecycle/closing.ts";
import type { Handlers } from "../dispatcher.ts";

export const handlers: Handlers<"closing"> = {
  "closing.plan": async (core, { which }) => ({ closings: await readClosings(core, which) }),

  "closing.run": async (core, { which, sessions }, { cause }) => ({
    closings: await runClosing(
      core,
      which,
      sessions.map(({ run }) => run),
      cause.by,
    ),
  }),

  "closing.cancel": ({ finishing }, { sessions }) => finishing.unmark(sessions.map(({ run }) => run)),
};
