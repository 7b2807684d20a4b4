import type { Command } from "commander";
import { formatBytes } from "../../protocol/format.ts";
import type { LogEvent } from "../../protocol/verdicts.ts";
import { findMachine, onMachine, type Target, wholeNumber } from "../arguments.ts";
import { respond } from "../output.ts";
import { withSupervisor } from "../supervisor.ts";
import { type Column, table } from "../table.ts";

/** Swedish dates are ISO dates, in local time. */
const localTime = (at: number) => new Date(at).toLocaleString("sv");

const COLUMNS: Column<LogEvent>[] = [
  { heading: "WHEN", cell: ({ at }) => localTime(at) },
  { heading: "ACTION", cell: ({ action }) => action },
  { heading: "SESSION", cell: ({ name, title }) => (title ? `${title} (${name})` : name) },
  { heading: "MEMORY", cell: ({ bytes }) => (bytes === null ? "-" : formatBytes(bytes)), right: true },
  { heading: "BY", cell: ({ by }) => by },
  { heading: "WHY", cell: ({ reason }) => reason },
];

export function log(program: Command): void {
  onMachine(program.command("log"))
    .description("list every sleep, wake, ending and warning, oldest first")
    .option("-n, --limit <n>", "how many of the latest", wholeNumber(1, 10_000), 200)
    .action(async (options: Target & { limit: number }, command) => {
      const reply = await withSupervisor("read", async (call) =>
        call("profile.log", {
          limit: options.limit,
          machine: options.host === undefined ? undefined : await findMachine(call, options),
        }),
      );
      respond(command, reply, table(reply.events, COLUMNS, ["Nothing has happened yet."]), reply.warnings);
    });
}
