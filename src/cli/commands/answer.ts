import type { Command } from "commander";
import { InvalidArgumentError } from "commander";
import { onOneSession, type Target } from "../arguments.ts";
import { answerQuestion } from "../driving.ts";
import { linesOf, respond } from "../output.ts";

function answerOf(text: string): "allow" | "deny" {
  const answer = text.trim().toLowerCase();
  if (answer !== "allow" && answer !== "deny") throw new InvalidArgumentError("It must be allow or deny.");
  return answer;
}

export function answer(program: Command): void {
  onOneSession(program.command("answer"))
    .description("allow once, or deny, what an agent asks permission for")
    .argument("<answer>", "allow or deny", answerOf)
    .option("--question <id>", "only the question that had this questionId when you read it")
    .action(
      async (name: string, given: "allow" | "deny", options: Target & { question?: string }, command) => {
        const result = await answerQuestion(name, given, options);
        respond(command, result, [
          given === "allow" ? "Allowed once:" : "Denied:",
          ...linesOf(result.question).map((line) => `  ${line}`),
        ]);
      },
    );
}
