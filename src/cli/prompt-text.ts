import { createReadStream } from "node:fs";
import { LIMITS } from "../protocol/limits.ts";
import { reasonOf } from "../protocol/reply.ts";

/** Of a file, or with `-` of standard input. It stops at the limit, so that an endless pipe is refused quickly. */
export async function readPrompt(path: string): Promise<string> {
  let text = "";
  try {
    for await (const chunk of (path === "-" ? process.stdin : createReadStream(path)).setEncoding("utf8")) {
      text += chunk;
      if (text.length > LIMITS.inputLength) break;
    }
  } catch (error) {
    throw new Error(`The prompt could not be read: ${reasonOf(error)}`);
  }
  if (text.length > LIMITS.inputLength)
    throw new Error(`The text is longer than ${LIMITS.inputLength} characters.`);
  if (text.includes("\0")) throw new Error("The prompt holds NUL characters, so it is not UTF-8 text.");
  return text;
}

/** Any user of this machine could read a prompt among a command's arguments, for as long as that runs. */
export function hideArguments(command: string): void {
  process.title = `moorage ${command}`;
}
