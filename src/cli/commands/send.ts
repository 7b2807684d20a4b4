import type { Command } from "commander";
import { onOneSession, seconds, type Target } from "../arguments.ts";
import { sendPrompt } from "../driving.ts";
import { linesOf, respond } from "../output.ts";
import { hideArguments, readPrompt } from "../prompt-text.ts";
import { describeSettled } from "./wait.ts";

type Options = Target & { force?: boolean; wait?: boolean; timeout?: number };

export function send(program: Command): void {
  onOneSession(program.command("send"))
    .description("give a session's agent a prompt: now if it is ready, and otherwise as soon as it is")
    .argument("[text...]", 'what to send; with none, or with "-", standard input')
    .option(
      "--force",
      "type it now: into a shell, a turn or a draft, or as the option of a dialog that it names",
    )
    .option("--wait", "wait for the end of its turn, and print the reply")
    .option("--timeout <seconds>", "give up waiting after that long", seconds)
    .allowUnknownOption()
    .showHelpAfterError('Put "--" before a text that begins with "-". Run "moorage send --help" for usage.')
    .action(async (name: string, words: string[], options: Options, command: Command) => {
      const beforeDashes = process.argv.slice(0, [...process.argv, "--"].indexOf("--"));
      // A list begins with a dash too, but no option has a space.
      const unknown = [name, ...words].find((word) => /^-\S+$/.test(word) && beforeDashes.includes(word));
      if (unknown) command.error(`error: unknown option '${unknown}'`);
      hideArguments("send");
      const given = words.join(" ");
      const isPiped = given === "-" || (words.length === 0 && !process.stdin.isTTY);
      const result = await sendPrompt(name, isPiped ? await readPrompt("-") : given, options);
      const queued = result.queued ? [`It is queued. ${result.reason ?? ""}`.trim()] : [];
      const { outcome, reply = null, reason = null, question = null } = "outcome" in result ? result : {};
      const settled =
        outcome === "finished"
          ? linesOf(reply)
          : outcome && describeSettled({ ...result, outcome, reason, question });
      respond(command, result, settled || queued, outcome === "finished" && reason ? [reason] : []);
    });
}
