import type { Command } from "commander";
import { formatDuration } from "../../protocol/format.ts";
import { LOCAL } from "../../protocol/places.ts";
import { respond, warn } from "../output.ts";
import { withSupervisor } from "../supervisor.ts";
import { table } from "../table.ts";

export function status(program: Command): void {
  program
    .command("status")
    .description("show which agent is in each session, and which one needs you")
    .action(async (_options, command) => {
      const reply = await withSupervisor("read", (call) => call("machine.status", { machine: LOCAL }));
      await respond(command, reply, () => {
        warn(reply.warnings);
        if (reply.sessions.length === 0) return ["No sessions."];
        return table(reply.sessions, [
          { heading: "NAME", cell: ({ name }) => name },
          { heading: "AGENT", cell: ({ agent }) => agent?.name ?? "-" },
          { heading: "TURN", cell: ({ turn, asleep }) => (asleep ? "asleep" : (turn ?? "-")) },
          {
            heading: "IDLE",
            cell: ({ lastActiveAt }) => (lastActiveAt ? formatDuration(Date.now() - lastActiveAt) : "-"),
            right: true,
          },
          { heading: "PROJECT", cell: ({ project }) => project ?? "-" },
          { heading: "TITLE", cell: ({ title }) => title ?? "-" },
        ]);
      });
    });
}
