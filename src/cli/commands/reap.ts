import type { Command } from "commander";
import { findMachine, onMachine, type Target } from "../arguments.ts";
import { respond, warn } from "../output.ts";
import { withSupervisor } from "../supervisor.ts";
import { table } from "../table.ts";

export function reap(program: Command): void {
  onMachine(program.command("reap"))
    .description("run one pass of the idle reaper, and say why each session sleeps or is kept")
    .option("--dry-run", "only print the verdicts")
    .action(async (options: Target & { dryRun?: boolean }, command) => {
      const reply = await withSupervisor(options.dryRun ? "read" : "write", async (call) =>
        call(options.dryRun ? "reaper.verdicts" : "reaper.run", {
          machine: await findMachine(call, options),
        }),
      );
      await respond(command, reply, () => {
        warn(reply.warnings);
        if (reply.verdicts.length === 0) return ["No sessions."];
        return table(reply.verdicts, [
          { heading: "NAME", cell: ({ name }) => name },
          { heading: "TITLE", cell: ({ title }) => title ?? "-" },
          { heading: "ACTION", cell: ({ action }) => action },
          { heading: "REASON", cell: ({ reason }) => reason },
        ]);
      });
    });
}
