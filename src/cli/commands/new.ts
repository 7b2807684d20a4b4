import { resolve } from "node:path";
import type { Command } from "commander";
import { findMachine, onMachine, type Target } from "../arguments.ts";
import { machineRisk, offerRemedy } from "../offers.ts";
import { respond, wantsJson } from "../output.ts";
import { withSupervisor } from "../supervisor.ts";

type Options = Target & { cwd?: string; title?: string };

/** On another machine, a relative path starts at the home folder, as it does for scp. */
function folderOf({ cwd = ".", host }: Options): string {
  if (/^(~$|~?\/)/.test(cwd)) return cwd;
  return host === undefined ? resolve(cwd) : `~/${cwd}`;
}

export function newSession(program: Command): void {
  onMachine(program.command("new"))
    .description("start a session, as a node of the project that holds its folder")
    .usage("[options] [-- command...]")
    .argument("[command...]", "what to run; the terminal is a shell again when it ends")
    .option(
      "--cwd <dir>",
      "the folder to start in (default: the current one, or with --host the home folder)",
    )
    .option("--title <title>", "the node's title")
    .action(async (words: string[], options: Options, command) => {
      const { name, risk, ...created } = await withSupervisor("write", async (call) => {
        const machine = await findMachine(call, options);
        const node = await call("node.create", {
          place: { machine, folder: folderOf(options) },
          title: options.title,
          command: words.length > 0 ? words : undefined,
        });
        return { ...node, risk: await machineRisk(call, machine) };
      });
      const warnings = [...created.warnings, ...(await offerRemedy(risk, options, wantsJson(command)))];
      respond(command, { name, warnings }, [name], warnings);
    });
}
