import type { Command } from "commander";
import { formatDuration, formatTokens } from "../../protocol/format.ts";
import type { Owner, SessionStatus } from "../../protocol/status.ts";
import { allHostsOption, respondForAllHosts } from "../all-hosts.ts";
import { findMachine, onMachine, type Target } from "../arguments.ts";
import { respond } from "../output.ts";
import { withSupervisor } from "../supervisor.ts";
import { type Column, table } from "../table.ts";

const describeOwner = (owner?: Owner | null) =>
  owner ? `${owner.kind} ${owner.pid}${owner.canWrite ? "" : ", read-only"}` : "nobody";

type Row = SessionStatus & { owner?: Owner | null };
type Answer = { sessions: Row[]; warnings: string[] };
type Options = Target & { owners?: boolean; allHosts?: boolean };

const COLUMNS: Column<Row>[] = [
  { heading: "NAME", cell: ({ name }) => name },
  { heading: "AGENT", cell: ({ agent }) => agent?.name ?? "-" },
  {
    heading: "TURN",
    cell: ({ turn, asleep, exited, finishing, crashedAt, queued }) =>
      [
        crashedAt ? "crashed" : asleep ? "asleep" : exited ? "exited" : (turn ?? "-"),
        finishing && "finishing",
        queued > 0 && `${queued} queued`,
      ]
        .filter(Boolean)
        .join(", "),
  },
  {
    heading: "IDLE",
    cell: ({ lastActiveAt: at }) => (at ? formatDuration(Date.now() - at) : "-"),
    right: true,
  },
  { heading: "OWNER", cell: ({ owner }) => describeOwner(owner) },
  { heading: "PROJECT", cell: ({ project }) => project ?? "-" },
  { heading: "BRANCH", cell: ({ branch }) => branch ?? "-" },
  { heading: "TOKENS", cell: ({ tokens }) => (tokens ? formatTokens(tokens) : "-"), right: true },
  { heading: "TITLE", cell: ({ title }) => title ?? "-" },
];

function describe({ sessions, warnings }: Answer, { owners }: Options) {
  const columns = COLUMNS.filter(({ heading }) => owners || heading !== "OWNER");
  const starved = sessions.filter(({ outOfMemoryAt }) => outOfMemoryAt !== null);
  return {
    lines: table(sessions, columns, ["No sessions."]),
    warnings: [...warnings, ...starved.map(({ name }) => `${name} ran out of memory. See "moorage log".`)],
  };
}

async function show(options: Options, command: Command): Promise<void> {
  const { owners } = options;
  if (options.allHosts)
    return respondForAllHosts<Answer>(command, {
      ask: (client, machine) => client.call("machine.status", { machine, owners }),
      describe(answer, label) {
        const { lines, warnings } = describe(answer, options);
        return { lines: [`${label}:`, ...lines], warnings: warnings.map((text) => `${label}: ${text}`) };
      },
      failure: "could not be read.",
    });
  const reply = await withSupervisor("read", async (call) =>
    call("machine.status", { machine: await findMachine(call, options), owners }),
  );
  const { lines, warnings } = describe(reply, options);
  respond(command, reply, lines, warnings);
}

export function status(program: Command): void {
  onMachine(program.command("status"))
    .description("show which agent is in each session, and which one needs you")
    .addOption(allHostsOption())
    .option("--owners", "add the window or daemon that is responsible for each")
    .action(show);
}
