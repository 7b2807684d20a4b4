import { createProject } from "../../lifecycle/placement.ts";
import { createNode } from "../../lifecycle/start.ts";
import { resolveFolder } from "../../machine/folders.ts";
import type { Handler } from "../handler.ts";

const WELCOMED = "welcomed";

export const workspaceWelcome: Handler<"workspace.welcome"> = (core) =>
  core.sessionQueue.run(WELCOMED, async () => {
    const { layout } = core;
    if (layout.meta(WELCOMED)) return {};
    if (layout.projects().length === 0) {
      const { machine, tmux } = core.machines.local;
      await tmux.version();
      const folder = await resolveFolder(machine, "~");
      await createNode(core, createProject(core, machine.id, folder, "Home"), { folder });
    }
    layout.setMeta(WELCOMED, "yes");
    return {};
  });
