import { basename } from "node:path";
import { z } from "zod";
import { quote } from "../../support/programs.ts";
import type { ProcessRow } from "../snapshot.ts";
import type { Argv } from "./tools.ts";

/**
 * Asks the kernel for each process's arguments and environment with their boundaries, which `ps` loses.
 * JavaScript for Automation is on every Mac and can call `sysctl`, also over SSH, where we install nothing.
 * An answer of `KERN_PROCARGS2` is a count, the executable's path, padding, and then the strings.
 * Only the named variables leave the script, or all for "*", and it fails unless it can read its own process.
 */
const SCRIPT = String.raw`
ObjC.import("Foundation");
ObjC.bindFunction("sysctl", ["int", ["void *", "unsigned int", "void *", "void *", "void *", "unsigned long"]]);
const CTL_KERN = 1, KERN_ARGMAX = 8, KERN_PROCARGS2 = 49, LATIN1 = 5;
const BASE64 = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

function threeInts(values) {
  const byte = (at) => ((values[at >> 2] || 0) >>> (8 * (at & 3))) & 255;
  let text = "";
  for (let at = 0; at < 12; at += 3) {
    const group = (byte(at) << 16) | (byte(at + 1) << 8) | byte(at + 2);
    text += [18, 12, 6, 0].map((shift) => BASE64[(group >> shift) & 63]).join("");
  }
  return $.NSMutableData.dataWithData($.NSData.alloc.initWithBase64EncodedStringOptions(text, 0));
}
const bytesOf = (data, length) =>
  ObjC.unwrap($.NSString.alloc.initWithDataEncoding(data.subdataWithRange({ location: 0, length }), LATIN1));
const intOf = (bytes) => [3, 2, 1, 0].reduce((sum, at) => sum * 256 + bytes.charCodeAt(at), 0);

function ask(words, buffer, room) {
  const name = threeInts(words), size = threeInts([room]);
  if ($.sysctl(name.mutableBytes, words.length, buffer.mutableBytes, size.mutableBytes, null, 0) !== 0) return null;
  return bytesOf(buffer, intOf(bytesOf(size, 4)));
}

function run(given) {
  const names = given[0].split(","), pids = given.slice(1).map(Number);
  const room = intOf(ask([CTL_KERN, KERN_ARGMAX], $.NSMutableData.dataWithLength(4), 4));
  const buffer = $.NSMutableData.dataWithLength(room);
  function read(pid) {
    const bytes = ask([CTL_KERN, KERN_PROCARGS2, pid], buffer, room);
    const head = bytes && /^([^\0]*)\0+/.exec(bytes.slice(4));
    if (!head) return null;
    const strings = bytes.slice(4 + head[0].length).split("\0");
    const argv = strings.splice(0, intOf(bytes));
    return { pid, path: head[1], argv, environment: strings.filter((entry) => names[0] === "*" || names.includes(entry.split("=")[0])) };
  }
  if (!read(Number($.NSProcessInfo.processInfo.processIdentifier))) throw new Error("The kernel tells no arguments.");
  if (names[0] === "*") {
    // After an empty string come Apple's own, which are no variables.
    const entries = read(pids[0]).environment.join("\0").replace(/^\0+/, "").split("\0\0")[0];
    return (entries + "\0").split("").map((sign) => sign.charCodeAt(0)).join("\n");
  }
  return JSON.stringify(pids.map(read).filter(Boolean))
    .replace(/[^ -~]/g, (sign) => "\\u00" + sign.charCodeAt(0).toString(16));
}`;

/** The pids follow as further arguments. */
export const kernelCommandsArgv = (variables: string[]): Argv => [
  "osascript",
  ...["-l", "JavaScript", "-e", SCRIPT],
  variables.join(","),
];

/** With a pid after it, prints that process's whole environment as decimal bytes. */
export const environmentBytesScript = quote(...kernelCommandsArgv(["*"]));

export type Command = Pick<ProcessRow, "argv" | "argvDoubt"> & {
  variable(name: string): string | undefined;
};

const Text = z.string().transform((bytes) => Buffer.from(bytes, "latin1").toString());
const Answer = z.array(
  z.object({ pid: z.int(), path: Text, argv: z.array(Text).min(1), environment: z.array(Text) }),
);

/** By pid. One that has gone, or is another user's, is missing. */
export function parseKernelCommands(text: string): Map<number, Command> {
  return new Map(
    Answer.parse(JSON.parse(text)).map(({ pid, path, argv, environment }) => {
      const variable = (name: string) =>
        environment.find((entry) => entry.startsWith(`${name}=`))?.slice(name.length + 1);
      // A title blanks the arguments, but their count stays. Node's script is no loss, as the title names it.
      const isTitle = argv.length > 1 && argv.slice(1).every((word) => word === "");
      const lostArguments = isTitle && argv.length > (/^(node|bun)$/.test(basename(path)) ? 2 : 1);
      return [
        pid,
        {
          argv: isTitle ? argv.slice(0, 1) : argv,
          ...(lostArguments && { argvDoubt: "overwritten" as const }),
          variable,
        },
      ];
    }),
  );
}
