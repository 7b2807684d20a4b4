import type { Command } from "commander";
import type { WaitingPrompt } from "../../protocol/prompts.ts";
import { withRelay } from "../arguments.ts";
import { linesOf, respond } from "../output.ts";
import { hideArguments, readPrompt } from "../prompt-text.ts";
import { withSupervisor } from "../supervisor.ts";
import { type Column, table } from "../table.ts";

const COLUMNS: Column<WaitingPrompt>[] = [
  { heading: "ID", cell: ({ id }) => id },
  { heading: "SESSION", cell: ({ name }) => name },
  { heading: "STATE", cell: ({ state }) => state },
  { heading: "PROMPT", cell: ({ excerpt }) => excerpt.replace(/\s+/g, " ").replace(/^(.{39}).{2,}/u, "$1…") },
  { heading: "WHY", cell: ({ reason }) => reason ?? "-" },
];

export function prompts(program: Command): void {
  const parent = withRelay(program.command("prompts"))
    .description("list the prompts that no agent has taken yet, on every machine")
    .action(async (_options, command) => {
      const result = await withSupervisor("read", (call) => call("prompt.list", {}));
      respond(command, result, table(result.prompts, COLUMNS, ["No prompt is waiting."]));
    });
  parent
    .command("show <id>")
    .description("print the whole text of one")
    .action(async (id: string, _options, command) => {
      const result = await withSupervisor("read", (call) => call("prompt.text", { id }));
      respond(command, result, linesOf(result.text));
    });
  parent
    .command("retry <id> [text]")
    .description('queue one again, with a new text if one is given, or with "-" from standard input')
    .action(async (id: string, given: string | undefined, _options, command) => {
      hideArguments("prompts");
      const text = given === "-" ? await readPrompt("-") : given;
      await withSupervisor("write", (call) => call("prompt.retry", { id, text }));
      respond(command, { id }, ["It is queued."]);
    });
  parent
    .command("first <id>")
    .description("put one before its session's others, and at the head of the queue")
    .action(async (id: string, _options, command) => {
      await withSupervisor("write", (call) => call("prompt.first", { id }));
      respond(command, { id }, ["It goes first."]);
    });
  parent
    .command("cancel <id>")
    .description("remove one")
    .action(async (id: string, _options, command) => {
      await withSupervisor("write", (call) => call("prompt.cancel", { id }));
      respond(command, { id }, ["It is cancelled."]);
    });
}
