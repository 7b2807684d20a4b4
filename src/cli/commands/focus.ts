import type { Command } from "commander";
import { findSession, onOneSession, type Target } from "../arguments.ts";
import { respond } from "../output.ts";
import { withSupervisor } from "../supervisor.ts";

export function focus(program: Command): void {
  onOneSession(program.command("focus"))
    .description("show a session in the window that owns it")
    .action(async (name: string, options: Target, command) => {
      const { session } = await withSupervisor("owner", async (call) => {
        const found = await findSession(call, name, options);
        await call("session.focus", { session: found.session });
        return found;
      });
      respond(command, { name: session.name }, []);
    });
}
