import type { Command } from "commander";
import { findSession, folderOn, onOneSession, type Target } from "../arguments.ts";
import { respond, wantsJson } from "../output.ts";
import { askingForRoom } from "../room.ts";
import { withSupervisor } from "../supervisor.ts";

export function wake(program: Command): void {
  onOneSession(program.command("wake"))
    .description("resume a sleeping node's conversation, or its shell")
    .option("--shell", "start a shell instead; the conversation goes to the recently ended")
    .option("--cwd <dir>", "where its folder has moved to")
    .option("--force", "although the budget has no room for it")
    .action(
      async (name: string, options: Target & { shell?: boolean; cwd?: string; force?: boolean }, command) => {
        const result = await askingForRoom({ force: options.force, json: wantsJson(command) }, (force) =>
          withSupervisor("write", async (call) => {
            const { nodeId } = await findSession(call, name, options);
            if (!nodeId) throw new Error(`${name} is running, and has no node.`);
            return call("node.wake", {
              nodeId,
              force,
              asShell: options.shell,
              folder: options.cwd && folderOn(options, options.cwd),
            });
          }),
        );
        respond(command, result, [`${name} is awake.`], result.warnings);
      },
    );
}
