import { patchOf } from "../../git/changes.ts";
import { Git } from "../../git/git.ts";
import { readChanges } from "../../lifecycle/tasks/changes.ts";
import type { Handlers } from "../dispatcher.ts";

export const handlers: Handlers<"changes"> = {
  async "changes.list"(core, { nodeId }) {
    const handle = core.machines.get(core.layout.node(nodeId).session.machine);
    // An agent that was typed by hand may be in another folder than its node.
    await core.reader.read(handle, "quick");
    return readChanges(core, handle, core.layout.node(nodeId));
  },

  "changes.patch": async ({ machines }, { machine, folder, from, paths }) => ({
    patch: await patchOf(new Git(machines.get(machine).machine, folder), from, paths),
  }),
};
