import type { Command } from "commander";
import { findSession, onOneSession, type Target } from "../arguments.ts";
import { respond } from "../output.ts";
import { chooseRelay } from "../relay-choice.ts";
import { withSupervisor } from "../supervisor.ts";

/** The window that is meant is on this computer. */
async function showInTab(destination: string, name: string, nodeId: string | null): Promise<void> {
  if (!nodeId) throw new Error(`${name} has no node, so no tab shows it.`);
  chooseRelay(undefined);
  await withSupervisor("owner", (call) => call("relay.focus", { destination, nodeId }));
}

export function focus(program: Command): void {
  onOneSession(program.command("focus"))
    .description("show a session in the window that owns it")
    .action(async (name: string, options: Target, command) => {
      const { session, nodeId } = await withSupervisor("owner", async (call) => {
        const found = await findSession(call, name, options);
        if (options.relay === undefined) await call("session.focus", { session: found.session });
        return found;
      });
      if (options.relay !== undefined) await showInTab(options.relay, session.name, nodeId);
      respond(command, { name: session.name }, []);
    });
}
