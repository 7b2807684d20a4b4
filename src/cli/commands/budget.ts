import type { Command } from "commander";
import type { Budget, Queued } from "../../protocol/budget.ts";
import { formatBytes } from "../../protocol/format.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { findMachine, findSession, onMachine, type Target, wholeNumber } from "../arguments.ts";
import { respond } from "../output.ts";
import { withSupervisor } from "../supervisor.ts";
import { type Column, table } from "../table.ts";

const COLUMNS: Column<Queued>[] = [
  { heading: "PLACE", cell: ({ place }) => String(place) },
  { heading: "SESSION", cell: ({ name }) => name },
  { heading: "TITLE", cell: ({ title }) => title },
  { heading: "PROJECT", cell: ({ project }) => project },
  { heading: "WHY", cell: ({ reason }) => reason },
];

function describe(budget: Budget): string[] {
  const { mode, limitBytes, note, usedBytes, reservedBytes, savedBytes, working, workingLimit, queue } =
    budget;
  const limit = limitBytes === null ? mode : `${formatBytes(limitBytes)}${mode === "auto" ? " (auto)" : ""}`;
  const reserved = reservedBytes > 0 ? `, and ${formatBytes(reservedBytes)} reserved for starts` : "";
  return [
    `Budget  ${limit}${note ? `. ${note}` : ""}`,
    `Used    ${usedBytes === null ? "not measured" : formatBytes(usedBytes)}${reserved}`,
    `Awake   ${budget.awake}, with ${working} working${workingLimit === null ? "" : ` of at most ${workingLimit}`}`,
    `Asleep  ${budget.asleep}${savedBytes > 0 ? `, which saves ${formatBytes(savedBytes)}` : ""}`,
    `Queued  ${queue.length}`,
    ...(queue.length > 0 ? ["", ...table(queue, COLUMNS, [])] : []),
  ];
}

export function budget(program: Command): void {
  const parent = onMachine(program.command("budget"))
    .description("show the memory budget, what is used of it, and what waits for room")
    .action(async (options: Target, command) => {
      const result = await withSupervisor("read", async (call) =>
        call("budget.read", { machine: await findMachine(call, options) }),
      );
      respond(command, result, describe(result), result.warnings);
    });
  parent
    .command("move")
    .description("give a queued session another place")
    .argument("<name>", "the session's exact name, or its title")
    .argument("<place>", "1 is the head of the queue", wholeNumber(1, LIMITS.nodes))
    .action(async (name: string, wanted: number, _options, command: Command) => {
      const result = await withSupervisor("write", async (call) => {
        const { session, nodeId } = await findSession(call, name, command.optsWithGlobals());
        if (!nodeId) throw new Error(`${name} is not in the queue.`);
        return { name: session.name, ...(await call("budget.move", { nodeId, place: wanted })) };
      });
      respond(command, result, [`${name} is number ${result.place} in the queue.`]);
    });
}
