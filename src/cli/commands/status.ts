import type { Command } from "commander";
import { formatDuration } from "../../protocol/format.ts";
import { respond, warn } from "../output.ts";
import { withSupervisor } from "../supervisor.ts";
import { table } from "../table.ts";
import type { Target } from "../target.ts";
import { findMachine, onMachine } from "../target.ts";

export function status(program: Command): void {
  onMachine(program.command("status"))
    .description("show which agent is in each session, and which one needs you")
    .action(async (options: Target, command) => {
      const reply = await withSupervisor("read", async (call) =>
        call("machine.status", { machine: await findMachine(call, options) }),
      );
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
