import { z } from "zod";
import { type Runner, runScript } from "../../../support/programs.ts";
import { parseJson } from "../../stores.ts";
import type { Rule } from "./facts.ts";
import { describeRules, OUTLINE } from "./outline.ts";

/** How far a file was read: its inode, size and time, a checksum of its end, and the bytes after its last line break. */
export const Bookmark = z.tuple([z.string(), z.string(), z.int()]);
export type Bookmark = z.infer<typeof Bookmark>;

export type Request = {
  /** Relative paths start here. */
  folder: string;
  /** Nothing is read unless one of these exists. */
  transcripts: string[];
  /** Files, and folders of them. */
  others: string[];
  note: string | undefined;
  rules: Rule[];
  bookmarks: Record<string, Bookmark>;
};

type Appendix = { path: string; bookmark: Bookmark; lines: { rule: Rule; value: unknown }[] };

/** `files` are only those that have changed. If one was replaced, what was learnt from it no longer holds. */
export type Appended = { files: Appendix[]; note: string | null; wasReplaced: boolean };

/** The first read of a gigabyte takes minutes on a slow machine. */
const TIMEOUT_MS = 600_000;

/** Its input is the bookmarks, an empty line, and the files as they are now. */
const CHANGED = `
  $0 == "" { isListing = 1; next }
  !isListing { path = $0; sub(/^[^ ]* [^ ]* [^ ]* /, "", path); stamp[path] = $1; known[path] = $1 " " $2 " " $3; next }
  { path = substr($0, length($1) + 2) }
  !seen[path]++ && stamp[path] != $1 { print $1, (path in known ? known[path] : "- - 0"), path }`;

/** A program in the middle of a pipe shows its failure only by what it says. A Mac's PATH may have GNU's stat first. */
const SCRIPT = String.raw`export LC_ALL=C RULES="$1"; marks=$2 bookmarks=$3 note=$4 folder=$5 transcripts=$6; shift 6
  [ -e "$folder" ] || exit 0
  cd -- "$folder" || exit 1
  found=
  for path; do
    shift; transcripts=$((transcripts - 1))
    [ -e "$path" ] || continue
    set -- "$@" "$path"; [ $transcripts -lt 0 ] || found=1
  done
  [ -n "$found" ] || exit 0
  echo found
  if [ -e "$note" ]; then
    text=$(head -c 20000 "$note") || exit 1
    printf '%s\n' "$text" | sed 's/^/note /'
  fi
  [ -n "$marks" ] || exit 0

  if [ -d /proc/self ]; then stat='stat -L -c' format='%i:%s:%Y %n'; else stat='/usr/bin/stat -L -f' format='%i:%z:%m %N'; fi
  listing=$(find -H "$@" -type f -name '*.jsonl' -exec $stat "$format" {} +) || exit 1
  sizeOf() { size=${"${1#*:}"}; size=${"${size%:*}"}; }
  bytes() { [ $1 -ge $2 ] || tail -c +$(($1 + 1)) "$path" | head -c $(($2 - $1)); }
  checksum() { set -- $(bytes $(($1 > 4096 ? $1 - 4096 : 0)) $1 | cksum); sum=$1; }
  readOn() {
    printf '%s\n' "$bookmarks$listing" | awk '${CHANGED}' | while read -r stamp before expected torn path; do
      from=0
      if [ $before != - ]; then
        sizeOf $before; checksum $size; from=$((size - torn))
        [ ${"${stamp%%:*}"} = ${"${before%%:*}"} ] && [ $sum = $expected ] || { echo replaced; break; }
      fi
      sizeOf $stamp; checksum $size
      printf 'file %s %s %s\n' $stamp $sum "$path"
      { bytes $from $size; printf '\002\n'; } | grep -a -F -e "$marks" | awk '${OUTLINE}'
    done
  }
  { complaints=$(readOn 2>&1 >&3 | sed '/Broken pipe/d'); } 3>&1
  [ -z "$complaints" ] || { printf '%s\n' "$complaints" >&2; exit 1; }`;

function parse(output: string, rules: Rule[]): Appended {
  const appended: Appended = { files: [], note: null, wasReplaced: false };
  for (const line of output.split("\n")) {
    const [, word = "", rest = ""] = /^(\S*) ?(.*)$/s.exec(line) ?? [];
    const [file, rule] = [appended.files.at(-1), rules[Number.parseInt(word, 10)]];
    if (file && rule) file.lines.push({ rule, value: parseJson(rest) });
    else if (file && word === "torn") file.bookmark[2] = Number(rest);
    else if (word === "note") appended.note = `${appended.note ?? ""}${rest}\n`;
    else if (word === "replaced") appended.wasReplaced = true;
    else if (word === "file") {
      const [stamp = "", checksum = "", ...path] = rest.split(" ");
      appended.files.push({ path: path.join(" "), bookmark: [stamp, checksum, -1], lines: [] });
    }
  }
  const unfinished = appended.files.find(({ bookmark: [, , torn] }) => torn < 0);
  if (unfinished) throw new Error(`${unfinished.path} could not be read to its end.`);
  return appended;
}

/** The marked lines that were completed since the bookmarks. Null if there is no transcript. */
export async function readAppended(machine: Runner, request: Request): Promise<Appended | null> {
  const { folder, transcripts, others, note = "", rules } = request;
  const marks = rules.length > 0 ? [...rules.flatMap((rule) => rule.marks), "\x02"] : [];
  const bookmarks = Object.entries(request.bookmarks).map(([path, mark]) => `${mark.join(" ")} ${path}\n`);
  const args = [describeRules(rules), marks.join("\n"), `${bookmarks.join("")}\n`, note, folder];
  const paths = [String(transcripts.length), ...transcripts, ...others];
  const output = await runScript(machine, SCRIPT, [...args, ...paths], TIMEOUT_MS);
  return output ? parse(output, rules) : null;
}
