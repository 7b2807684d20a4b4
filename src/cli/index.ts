import { CommanderError } from "commander";
import { codeOf } from "../protocol/reply.ts";
import { logOut } from "./early-login.ts";
import { asksForJson, fail } from "./output.ts";
import { createProgram } from "./program.ts";

const WRONG_USAGE = 2;

// A reader such as `head` may leave early, and the terminal may be the one that a kill has just ended.
for (const stream of [process.stdout, process.stderr]) {
  stream.on("error", (error) => {
    if (!["EPIPE", "EIO"].includes(codeOf(error))) throw error;
    process.exit();
  });
}

const wantsJson = asksForJson();

// A link's timers keep no process alive, and Node would exit with 0 in the middle of a command that waits for one.
const unfinished = setInterval(() => {}, 2 ** 30);

createProgram()
  // Left to itself, Commander takes the script's path for a command when Electron is our Node.
  .parseAsync(process.argv)
  .catch((error) => {
    if (!(error instanceof CommanderError)) fail(error, wantsJson);
    else if (error.exitCode !== 0) {
      if (wantsJson)
        fail(
          error.code === "commander.help" ? "Name a command." : error.message.replace(/^error: /, ""),
          true,
        );
      process.exitCode = WRONG_USAGE;
    }
  })
  .finally(() => {
    clearInterval(unfinished);
    logOut();
  });
