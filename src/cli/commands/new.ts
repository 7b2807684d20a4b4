import { resolve } from "node:path";
import type { Command } from "commander";
import { LOCAL } from "../../protocol/places.ts";
import { respond, warn } from "../output.ts";
import { withSupervisor } from "../supervisor.ts";

export function newSession(program: Command): void {
  program
    .command("new")
    .description("start a session, as a node of the project that holds its folder")
    .usage("[options] [-- command...]")
    .argument("[command...]", "what to run; the terminal is a shell again when it ends")
    .option("--cwd <dir>", "the folder to start in (default: the current one)")
    .option("--title <title>", "the node's title")
    .action(async (words: string[], { cwd = ".", title }: { cwd?: string; title?: string }, command) => {
      const place = { machine: LOCAL, folder: /^~(\/|$)/.test(cwd) ? cwd : resolve(cwd) };
      const { name, warnings } = await withSupervisor("write", (call) =>
        call("node.create", { place, title, command: words.length > 0 ? words : undefined }),
      );
      await respond(command, { name, warnings }, () => {
        warn(warnings);
        return [name];
      });
    });
}
