import { extname } from "node:path";
import { newId } from "../support/ids.ts";
import { type Runner, runScript, tryScript } from "../support/programs.ts";
import type { Feed } from "./feed.ts";
import type { Machine } from "./machine.ts";
import { PRIVATE_FOLDER } from "./vault.ts";

const FILES = `${PRIVATE_FOLDER}/files`;
const TIMEOUT_MS = 120_000;
/** Well within the 255 bytes of a file's name, whatever its letters. */
const LONGEST = { stem: 50, extension: 12 };

/** Each file has a new folder, so it keeps its name and replaces nothing. Input that ends early leaves no trace. */
const RECEIVE = `umask 077; folder=${FILES}/$1/$2
trap 'rm -f "$folder.part"' EXIT; trap 'exit 1' HUP PIPE TERM
mkdir -p "\${folder%/*}" && cat >"$folder.part" || exit 1
[ $(wc -c <"$folder.part") -eq "$4" ] || { echo "It changed, or was cut short, on the way." >&2; exit 1; }
mkdir "$folder" && mv "$folder.part" "$folder/$3" && printf %s "$folder/$3"`;

/** `ls` tells a time only to the minute. The version is read last, so that it covers the piece. */
const READ = `case $1 in "~/"*) path=$HOME/\${1#"~/"};; *) path=$1;; esac
[ -f "$path" ] && [ -r "$path" ] || { echo "$path is not a file that can be read." >&2; exit 1; }
tail -c "+$2" <"$path" | head -c "$3" | base64 || exit
stat -L -c '#%s %Y' -- "$path" 2>/dev/null || stat -L -f '#%z %m' -- "$path"`;

/** Agents take a quoted path for a file only if the quotes hold no escape. */
export function nameForCopy(name: string): string {
  const plain = name.replace(/[\p{Cc}/\\'"]/gu, "_").trim();
  const extension = extname(plain).length <= LONGEST.extension ? extname(plain) : "";
  const stem = [...plain.slice(0, plain.length - extension.length)].slice(0, LONGEST.stem).join("");
  return `${/^\.*$/.test(stem) ? "file" : stem}${extension}`;
}

/** Returns the path that it has there. */
export async function putFile(
  machine: Machine,
  { nodeId, name, size }: { nodeId: string; name: string; size: number },
  feed: Feed,
): Promise<string> {
  const words = [nodeId, newId(4), nameForCopy(name), String(size)];
  const { status, output } = await machine.feed(["/bin/sh", "-c", RECEIVE, "sh", ...words], feed);
  if (status !== 0) throw new Error(output || `It ended with status ${status}.`);
  return output;
}

export const dropFiles = (machine: Runner, nodeIds: string[]): Promise<unknown> =>
  runScript(machine, `for node; do rm -rf ${FILES}/"$node" || exit; done`, nodeIds, TIMEOUT_MS);

export async function readPiece(machine: Runner, path: string, offset: number, length: number) {
  const result = await tryScript(machine, READ, [path, String(offset + 1), String(length)], TIMEOUT_MS);
  if (result.status !== 0) throw new Error(result.stderr.trim());
  const [encoded = "", version = ""] = result.stdout.split("#");
  return { base64: encoded.replaceAll("\n", ""), size: Number.parseInt(version, 10), version };
}
