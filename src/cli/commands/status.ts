import type { Command } from "commander";
import { formatDuration, formatTokens } from "../../protocol/format.ts";
import type { Owner, SessionStatus } from "../../protocol/status.ts";
import { findMachine, onMachine, type Target } from "../arguments.ts";
import { respond } from "../output.ts";
import { withSupervisor } from "../supervisor.ts";
import { type Column, table } from "../table.ts";

const describeOwner = (owner?: Owner | null) =>
  owner ? `${owner.kind} ${owner.pid}${owner.canWrite ? "" : ", read-only"}` : "nobody";

const COLUMNS: Column<SessionStatus & { owner?: Owner | null }>[] = [
  { heading: "NAME", cell: ({ name }) => name },
  { heading: "AGENT", cell: ({ agent }) => agent?.name ?? "-" },
  {
    heading: "TURN",
    cell: ({ turn, asleep, finishing, crashedAt, queued }) =>
      [
        crashedAt ? "crashed" : asleep ? "asleep" : (turn ?? "-"),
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

export function status(program: Command): void {
  onMachine(program.command("status"))
    .description("show which agent is in each session, and which one needs you")
    .option("--owners", "add the window or daemon that is responsible for each")
    .action(async (options: Target & { owners?: boolean }, command) => {
      const reply = await withSupervisor("read", async (call) =>
        call("machine.status", { machine: await findMachine(call, options), owners: options.owners }),
      );
      const columns = COLUMNS.filter(({ heading }) => options.owners || heading !== "OWNER");
      const starved = reply.sessions.filter(({ outOfMemoryAt }) => outOfMemoryAt !== null);
      respond(command, reply, table(reply.sessions, columns, ["No sessions."]), [
        ...reply.warnings,
        ...starved.map(({ name }) => `${name} ran out of memory. See "moorage log".`),
      ]);
    });
}
