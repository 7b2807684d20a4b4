import type { Runner } from "../../support/programs.ts";
import { runScript } from "../../support/programs.ts";
import { parseJson, SMALL_FILE_BYTES } from "../stores.ts";
import type { Entry, TranscriptFormat } from "./entries.ts";

/**
 * Looks at more and more of a file's end, until that holds a prompt. Its first line is left out, since it is torn.
 * Each line is numbered, so that the kinds can be put back in order.
 */
const SCRIPT = `export LC_ALL=C; file=$1
  [ -e "$file" ] || exit 0
  size=$(wc -c <"$file") || exit 1
  [ $size -gt ${SMALL_FILE_BYTES} ] || { grep -a -n -E -e "$2" -e "$3" -e "$4" "$file"; exit $(($? > 1)); }
  for bytes in 400000 16000000 $size; do
    from=$((size > bytes ? size - bytes : 1))
    part() { tail -c +$from "$file" | tail -n +$((from > 1 ? 2 : 1)); }
    if [ $from = 1 ] || part | grep -a -q -E -e "$2"; then break; fi
  done
  part | grep -a -n -E -e "$2" | tail -n 5
  part | grep -a -n -E -e "$3" | tail -n 8
  part | grep -a -n -E -e "$4" | tail -n 16 | tail -c 2000000`;

async function readFile(machine: Runner, path: string, { lines, parse }: TranscriptFormat): Promise<Entry[]> {
  const output = await runScript(machine, SCRIPT, [path, lines.prompts, lines.replies, lines.others], 60_000);
  const numbered = new Map(
    [...output.matchAll(/(?:^|\n)(\d+):([^\n]*)/g)].map(([, number, line]) => [Number(number), line]),
  );
  return [...numbered].sort(([a], [b]) => a - b).flatMap(([, line]) => parse(parseJson(line)));
}

/** The end of a conversation, oldest first. Its files are in that order too. */
export const readEntries = async (
  machine: Runner,
  paths: string[],
  format: TranscriptFormat,
): Promise<Entry[]> => (await Promise.all(paths.map((path) => readFile(machine, path, format)))).flat();
