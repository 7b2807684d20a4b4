import type { Command } from "commander";
import { formatBytes } from "../protocol/format.ts";
import { describeGain } from "../protocol/receipts.ts";
import { failure, reasonOf } from "../protocol/reply.ts";
import type { Receipt } from "../protocol/sessions.ts";
import { chosenRelay } from "./relay-choice.ts";

/** A title or a command line may hold escape sequences, which a terminal would obey. */
export const printable = (text: string): string => text.replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, "�");

export const linesOf = (text: string | null): string[] => (text ? text.split(/\r?\n/) : []);

export const bytesOrUnknown = (bytes: number | null): string => (bytes === null ? "?" : formatBytes(bytes));

export function printLines(lines: string[], stream: NodeJS.WriteStream = process.stdout): void {
  stream.write(lines.map((line) => `${line.split("\t").map(printable).join("\t")}\n`).join(""));
}

/** A supervisor names commands as they are typed on its own machine. */
function asSeenFromHere(text: string): string {
  const relay = chosenRelay();
  const namesCommand = /"moorage (?!daemon|relay|profiles|serve|share|mcp)(?![^"]*--relay)[^"]*"/.test(text);
  return relay && namesCommand ? `${text} From here, add --relay ${relay} to that command.` : text;
}

export const warn = (warnings: string[]): void =>
  printLines(
    warnings.map((warning) => `warning: ${asSeenFromHere(warning)}`),
    process.stderr,
  );

export const wantsJson = (command: Command): boolean => Boolean(command.optsWithGlobals().json);

/** Prints a result as JSON or for people, whichever was asked for. JSON holds its warnings itself. */
export function respond(command: Command, result: object, lines: string[], warnings: string[] = []): void {
  if (wantsJson(command))
    return void process.stdout.write(`${JSON.stringify({ ok: true, ...result })}
`);
  warn(warnings);
  printLines(lines);
}

export function fail(error: unknown, json: boolean): void {
  if (json) process.stdout.write(`${JSON.stringify(failure(reasonOf(error)))}\n`);
  else printLines(`moorage: ${asSeenFromHere(reasonOf(error))}`.split("\n"), process.stderr);
  process.exitCode = 1;
}

export const mention = ({ name, title }: { name: string; title: string | null }): string =>
  title ? `${title} (${name})` : name;

export const describeReceipt = (outcome: string, receipt: Receipt): string[] => [
  `${outcome}: ${describeGain(receipt)}.`,
  ...receipt.survivors.map(({ pid, command, why }) => `  still running: ${pid} ${command}. ${why}`),
];

/** By the words themselves, for where no command has been parsed. */
export function asksForJson(words = process.argv.slice(2)): boolean {
  return words.slice(0, words.includes("--") ? words.indexOf("--") : undefined).includes("--json");
}
