import type { Command } from "commander";
import type { NamedVerdict } from "../../protocol/verdicts.ts";
import { findMachine, onMachine, type Target } from "../arguments.ts";
import { respond } from "../output.ts";
import { withSupervisor } from "../supervisor.ts";
import { type Column, table } from "../table.ts";

const COLUMNS: Column<NamedVerdict>[] = [
  { heading: "NAME", cell: ({ name }) => name },
  { heading: "TITLE", cell: ({ title }) => title ?? "-" },
  { heading: "ACTION", cell: ({ action }) => action },
  { heading: "REASON", cell: ({ reason }) => reason },
];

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
      respond(command, reply, table(reply.verdicts, COLUMNS, ["No sessions."]), reply.warnings);
    });
}
