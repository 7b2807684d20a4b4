import { readFileSync } from "node:fs";
import type { Command } from "commander";
import { packageFile } from "../../core/support/files.ts";
import { linesOf, respond } from "../output.ts";

export function mcp(program: Command): void {
  program
    .command("skill")
    .description("print the skill that teaches an agent to drive others with these commands")
    .action((_options, command) => {
      const skill = readFileSync(packageFile("resources/skill/SKILL.md"), "utf8");
      respond(command, { skill }, linesOf(skill.trimEnd()));
    });
  program
    .command("mcp")
    .description("serve the same to an agent over MCP, on standard input and output")
    .action(async () => (await import("../mcp-server.ts")).serve());
}
