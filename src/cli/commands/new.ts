import { type Command, Option } from "commander";
import { userEnvironment } from "../../core/machine/environment.ts";
import { newId } from "../../core/support/ids.ts";
import { findMachine, folderOn, isElsewhere, onMachine, type Target } from "../arguments.ts";
import { machineRisk, offerRemedy } from "../offers.ts";
import { respond, wantsJson } from "../output.ts";
import { hideArguments, readPrompt } from "../prompt-text.ts";
import { askingForRoom } from "../room.ts";
import { throughSetUp } from "../set-up.ts";
import { throughRestarts } from "../supervisor.ts";

type Options = Target & {
  cwd?: string;
  title?: string;
  prompt?: string;
  promptFile?: string;
  env?: string[];
  force?: boolean;
  worktree?: string;
  base?: string;
};

/** A name alone takes its value from the caller, which keeps that off the command line. An error never repeats a value. */
function variableOf(command: Command, text: string): [string, string] {
  const [, name, value = process.env[name ?? ""]] = /^\s*([A-Za-z_]\w*)\s*(?:=(.*))?$/s.exec(text) ?? [];
  if (!name)
    command.error("error: --env takes NAME=VALUE or NAME, with only letters, digits and _ in the name.");
  if (value === undefined) command.error(`error: --env names ${name}, which is not set here.`);
  return [name, value];
}

export function newSession(program: Command): void {
  onMachine(program.command("new"))
    .description("start a session, as a node of the project that holds its folder")
    .usage("[options] [-- command...]")
    .argument("[command...]", "what to run; the terminal is a shell again when it ends")
    .option(
      "--cwd <dir>",
      "the folder to start in (default: the current one, or on another machine the home folder)",
    )
    .option("--title <title>", "the node's title")
    .addOption(new Option("--prompt <text>", "the agent's first prompt").conflicts("promptFile"))
    .option("--prompt-file <file>", 'the same from a file, or with "-" from standard input')
    .option(
      "--env <name[=value]>",
      "a variable to set there; without a value, as it is set here",
      (text, all: string[] = []) => [...all, text],
    )
    .option("--worktree <branch>", "start in a git worktree of that branch, which is made if need be")
    .option(
      "--base <ref>",
      "what a new branch starts from and is compared with (default: the folder's branch)",
    )
    .option("--force", "start an agent now, although the budget has no room for it")
    .action(async (words: string[], options: Options, command) => {
      const variables = Object.fromEntries((options.env ?? []).map((text) => variableOf(command, text)));
      if (options.prompt !== undefined) hideArguments("new");
      const prompt = options.promptFile === undefined ? options.prompt : await readPrompt(options.promptFile);
      if (prompt !== undefined && words.length === 0)
        command.error('error: a prompt needs an agent, as in "moorage new --prompt TEXT -- claude".');
      const { worktree: branch, base } = options;
      if (base !== undefined && branch === undefined) command.error("error: --base needs --worktree.");
      // With its id from here, asking the next supervisor again makes no second node.
      const id = newId(4);
      const create = (force: boolean | undefined) =>
        throughRestarts(new AbortController().signal, async (call) => {
          const machine = await findMachine(call, options);
          const node = await call("node.create", {
            place: { machine, folder: folderOn(options, options.cwd ?? ".") },
            environment: isElsewhere(options) ? undefined : userEnvironment(process.env),
            ...{ id, force, variables },
            prompt,
            title: options.title,
            worktree: branch === undefined ? undefined : { branch, base },
            command: words.length > 0 ? words : undefined,
          });
          return { ...node, risk: await machineRisk(call, machine) };
        });
      const { name, folder, queued, reason, risk, ...created } = await askingForRoom(
        { force: options.force, json: wantsJson(command) },
        (force) => throughSetUp(() => create(force)),
      );
      const warnings = [...created.warnings, ...(await offerRemedy(risk, options, wantsJson(command)))];
      respond(
        command,
        { name, folder, queued, ...(queued && { reason }), warnings },
        [name],
        [...(queued && reason ? [reason] : []), ...warnings],
      );
    });
}
