import type { Command } from "commander";
import { LIMITS } from "../../protocol/limits.ts";
import { NOTHING_TO_SEND, pasteOf } from "../../protocol/message-text.ts";
import { findSession, onOneSession, type Target } from "../arguments.ts";
import { respond } from "../output.ts";
import { withSupervisor } from "../supervisor.ts";

/** Stops at the limit, so that an endless pipe is refused quickly. */
async function readInput(): Promise<string> {
  let text = "";
  for await (const chunk of process.stdin.setEncoding("utf8")) {
    text += chunk;
    if (text.length > LIMITS.inputLength)
      throw new Error(`The text is longer than ${LIMITS.inputLength} characters.`);
  }
  return text;
}

export function send(program: Command): void {
  onOneSession(program.command("send"))
    .description("paste a text into a session's agent, and press Enter")
    .argument("[text...]", 'what to send; with none, or with "-", standard input')
    .option("--force", "even with no agent in front, or at a permission prompt")
    .showHelpAfterError('Put "--" before a text that begins with "-". Run "moorage send --help" for usage.')
    .action(async (name: string, words: string[], options: Target & { force?: boolean }, command) => {
      const given = words.join(" ");
      const isPiped = given === "-" || (words.length === 0 && !process.stdin.isTTY);
      const text = pasteOf(isPiped ? await readInput() : given);
      if (!text) throw new Error(NOTHING_TO_SEND);
      const { session } = await withSupervisor("owner", async (call) => {
        const found = await findSession(call, name, options);
        await call("session.send", { session: found.session, text, force: options.force });
        return found;
      });
      respond(command, { name: session.name }, []);
    });
}
