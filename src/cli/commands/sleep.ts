import type { Command } from "commander";
import { findSession, onOneSession, type Target } from "../arguments.ts";
import { describeReceipt, respond } from "../output.ts";
import { outliveTerminal } from "../signals.ts";
import { withSupervisor } from "../supervisor.ts";

export function sleep(program: Command): void {
  onOneSession(program.command("sleep"))
    .description("end a session's processes, and keep all that it takes to wake it")
    .option("--force", "even if work in progress would be lost")
    .action(async (name: string, options: Target & { force?: boolean }, command) => {
      outliveTerminal();
      const result = await withSupervisor("write", async (call) => {
        const { session } = await findSession(call, name, options);
        return {
          name: session.name,
          ...(await call("session.sleep", { session, force: options.force })),
        };
      });
      respond(command, result, describeReceipt(`${name} is asleep`, result), result.warnings);
    });
}
