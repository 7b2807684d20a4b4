import { type Command, Option } from "commander";
import { SOCKETS } from "../../protocol/places.ts";
import type { Settled } from "../../protocol/prompts.ts";
import { onMachine, seconds, type Target } from "../arguments.ts";
import { waitForSessions } from "../driving.ts";
import { linesOf, respond } from "../output.ts";

export const describeSettled = ({
  name,
  title,
  outcome,
  reason,
  question,
}: Omit<Settled, "questionId"> & { title?: string | null }): string[] => [
  `${name} ${outcome}${title ? `: ${title}` : ""}`,
  ...linesOf(question ?? reason).map((line) => `  ${line}`),
];

export function wait(program: Command): void {
  onMachine(program.command("wait"))
    .description("wait until each agent has had the turns of all its prompts, or cannot go on alone")
    .argument("<name...>", "each session's exact name, or its title")
    .addOption(new Option("--socket <socket>", "which socket, if a name is on both").choices(SOCKETS))
    .option("--any", "return with the first")
    .option("--timeout <seconds>", "give up after that long", seconds)
    .action(async (names: string[], options: Target & { any?: boolean; timeout?: number }, command) => {
      const result = await waitForSessions(names, options);
      respond(command, result, result.sessions.flatMap(describeSettled));
    });
}
