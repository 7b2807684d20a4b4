import type { Command } from "commander";
import { formatBytes } from "../../protocol/format.ts";
import { unwrap } from "../../protocol/reply.ts";
import type { LogEvent } from "../../protocol/verdicts.ts";
import { findMachine, onMachine, type Target, wholeNumber } from "../arguments.ts";
import { mention, printLines, respond, wantsJson } from "../output.ts";
import { type Call, throughRestarts, withSupervisor } from "../supervisor.ts";
import { type Column, table } from "../table.ts";

/** Swedish dates are ISO dates, in local time. */
const localTime = (at: number) => new Date(at).toLocaleString("sv");

const COLUMNS: Column<LogEvent>[] = [
  { heading: "WHEN", cell: ({ at }) => localTime(at) },
  { heading: "ACTION", cell: ({ action }) => action },
  { heading: "SESSION", cell: mention },
  { heading: "MEMORY", cell: ({ bytes }) => (bytes === null ? "-" : formatBytes(bytes)), right: true },
  { heading: "BY", cell: ({ by }) => by },
  { heading: "WHY", cell: ({ reason }) => reason },
];

const LATEST = 200;

type Options = Target & { limit?: number; follow?: boolean };

const machineOf = async (call: Call, options: Target) =>
  options.host === undefined ? undefined : findMachine(call, options);

/** Goes on until it is signalled. What was stored while the supervisor restarted is not missed. */
function follow(options: Options, json: boolean): Promise<unknown> {
  let since: number | undefined;
  let { limit } = options;
  function print({ events, now }: { events: LogEvent[]; now?: number }) {
    since ??= now;
    for (const event of events) {
      since = event.at;
      if (json) process.stdout.write(`${JSON.stringify({ ok: true, ...event })}\n`);
      else printLines([COLUMNS.map(({ cell }) => cell(event)).join("  ")]);
    }
  }
  return throughRestarts(new AbortController().signal, async (call, client, isAlone) => {
    const machine = await machineOf(call, options);
    if (limit && !isAlone) print(await call("profile.log", { limit, machine }));
    limit = undefined;
    return unwrap(await client.call("profile.follow", { since, machine }, { onProgress: print }));
  });
}

export function log(program: Command): void {
  onMachine(program.command("log"))
    .description("list every sleep, wake, ending, crash and warning, oldest first")
    .option(
      "-n, --limit <n>",
      `how many of the latest (default: ${LATEST}, or with --follow none)`,
      wholeNumber(1, 10_000),
    )
    .option("-f, --follow", "go on, with each event and each turn as it comes")
    .action(async (options: Options, command) => {
      if (options.follow) return void (await follow(options, wantsJson(command)));
      const reply = await withSupervisor("read", async (call) =>
        call("profile.log", { limit: options.limit ?? LATEST, machine: await machineOf(call, options) }),
      );
      respond(command, reply, table(reply.events, COLUMNS, ["Nothing has happened yet."]), reply.warnings);
    });
}
