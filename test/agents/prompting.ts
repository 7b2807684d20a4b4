import { readFileSync } from "node:fs";
import { join } from "node:path";
import { MOORAGE, type Sandbox } from "../support/sandbox.ts";

/** A prompt on which the mock model calls these tools, one after another. */
export const steps = (...calls: object[]) =>
  `MOCK_STEPS ${Buffer.from(JSON.stringify(calls)).toString("hex")}`;

/** Agents turn a tab into spaces, and add words of their own around a prompt. */
const plain = (text: string) => text.replace(/\t/g, "    ");

/** Which of those prompts each request to the mock model began a turn with, by its place among them. -1 is one that is not whole.
 * Some agents put an earlier prompt that was never answered in front of the next. */
export function heardOf(box: Sandbox, sent: string[]): number[] {
  return readFileSync(join(box.root, "model.log"), "utf8")
    .split("\n")
    .filter((line) => line.startsWith("heard "))
    .map((line) => plain(JSON.parse(line.slice("heard ".length))))
    .map((heard) => sent.findLastIndex((text) => heard.includes(plain(text))));
}

export async function sendPiped(box: Sandbox, name: string, input: string, ...flags: string[]) {
  return JSON.parse(
    (await box.run(process.execPath, [MOORAGE, "--json", "send", name, ...flags], { input })).stdout,
  );
}

/** Each is known by its number, and is a trap of its own kind. */
export const awkwardPrompts = (n: number): string[] => [
  `MOCK_PLAIN <${n}> first line\n\n\tsecond, é 中文 עברית 🙂\n  third`,
  `- MOCK_PLAIN <${n}> --help`,
  `MOCK_PLAIN <${n}> $(touch ran) \`touch ran\` '"; #{pane_id} %s ask @`,
  `!touch ran # MOCK_PLAIN <${n}>`,
  `/usr/bin is a folder, MOCK_PLAIN <${n}>, and so is C:\\`,
  `MOCK_PLAIN <${n}> ${"One line that goes on. ".repeat(30)}End`,
  `MOCK_PLAIN <${n}>\n${Array.from({ length: 3000 }, (_, line) => `${line} is a line of a long prompt, é`).join("\n")}`,
];
