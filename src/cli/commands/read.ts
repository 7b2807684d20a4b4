import type { Command } from "commander";
import { onOneSession, type Target } from "../arguments.ts";
import { readReply } from "../driving.ts";
import { linesOf, respond } from "../output.ts";

export function read(program: Command): void {
  onOneSession(program.command("read"))
    .description("print an agent's last reply, and what it asks; this wakes nothing")
    .option("--screen", "also what its terminal shows")
    .action(async (name: string, options: Target & { screen?: boolean }, command) => {
      const result = await readReply(name, options);
      const { reply, question, screen } = result;
      const parts = [reply, question && `It asks:\n${question}`, screen && `Its screen:\n${screen}`];
      respond(command, result, linesOf(parts.filter(Boolean).join("\n\n")), result.warnings);
    });
}
