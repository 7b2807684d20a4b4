import type { Machine } from "../machine/machine.ts";
import { outputOf, runScript, tryScript } from "../support/programs.ts";
import type { AgentProcess } from "./agent.ts";

export type Fields = Record<string, [lead: string, value: string]>;
export type StoreFile = { path: string; modifiedAt: number; fields: Record<string, string | undefined> };

/** An extended regular expression for the start of a JSON string that does not open with markup. */
export const PROSE = '([^<#"\\\\]|\\\\.)([^"\\\\]|\\\\.){0,200}';
export const ANY_TEXT = '([^"\\\\]|\\\\.)*';

/** Up to this size, sending a file's lines costs less than the programs that would pick the last few. */
export const SMALL_FILE_BYTES = 100_000;

/** A match may be cut anywhere, even within an escape. */
function decode(fragment: string): string | undefined {
  try {
    return JSON.parse(`"${fragment.replace(/(\\\\)|\\u[0-9a-f]{0,3}$/gi, "$1")}"`);
  } catch {
    return undefined;
  }
}

/**
 * The lines of a script that finds files by `$pattern` in a store. A missing folder is an empty store, and a file that
 * is deleted meanwhile is left out.
 */
async function searchIn(
  machine: Machine,
  script: string,
  args: [folder: string, pattern: string, ...string[]],
) {
  const entering = '[ -e "$1" ] || exit 0; cd -- "$1" || exit 2; pattern=$2; shift 2';
  const result = await tryScript(machine, `${entering}\n${script}`, args, 60_000);
  const stderr = result.stderr.replace(/^.*\.\/.*No such file or directory\n/gm, "");
  const status = result.status === 1 && stderr === "" ? 0 : result.status;
  return outputOf("A search", { ...result, status, stderr }).split("\n");
}

/** A path with a colon or a line break could not be told from what follows it. */
const FIND = `find . -type f -path "$pattern" ! -path '*[:\n]*'`;

/**
 * Finds an agent's files by a `find -path` pattern, and the first match of each field in each. Transcripts
 * can be gigabytes and on another machine, so only the matches travel. A field is what leads up to a JSON
 * string, and then a pattern for that string.
 */
export async function scanStore(
  machine: Machine,
  folder: string,
  pattern: string,
  fields: Fields = {},
): Promise<StoreFile[]> {
  const wanted = Object.entries(fields);
  // A Mac's PATH may have GNU's stat first.
  const script = `
    if [ -d /proc/self ]; then stat='stat -c %n:%Y'; else stat='/usr/bin/stat -f %N:%m'; fi
    LC_ALL=C ${FIND} -exec $stat {} +; status=$?
    for field; do echo; ${FIND} -exec grep -a -m 1 -H -o -E -e "$field" {} + 2>/dev/null; done
    exit $status`;
  const lines = await searchIn(machine, script, [
    folder,
    pattern,
    ...wanted.map(([, parts]) => parts.join("")),
  ]);

  const files = new Map<string, StoreFile>();
  let section = -1;
  for (const line of lines) {
    const [, path, rest = ""] = /^\.\/([^:]+):(.*)$/s.exec(line) ?? [];
    const [name, [lead] = [""]] = wanted[section] ?? [];
    const file = path && files.get(path);
    if (!line) section++;
    else if (path && section < 0) files.set(path, { path, modifiedAt: Number(rest) * 1000, fields: {} });
    else if (file && name) file.fields[name] ??= decode(rest.replace(new RegExp(`^${lead}`), ""));
  }
  return [...files.values()];
}

export const UUID = /[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}/;

/** The paths of the files that match a `find -path` pattern. */
export const findFiles = async (machine: Machine, folder: string, pattern: string): Promise<string[]> =>
  (await searchIn(machine, `LC_ALL=C exec ${FIND}`, [folder, pattern])).flatMap((line) =>
    line.startsWith("./") ? folder + line.slice(1) : [],
  );

/** Every match of an extended regular expression in some files, with repeats in a row as one. */
export async function matchesIn(machine: Machine, paths: string[], pattern: string): Promise<string[]> {
  const script = 'pattern=$1; shift; LC_ALL=C grep -a -h -o -E -e "$pattern" -- "$@" | uniq | tail -n 200';
  return (await runScript(machine, script, [pattern, ...paths], 60_000)).split("\n").filter(Boolean);
}

/** Of each file, its first line and the last that match each pattern, or an empty text. JavaScript reads the patterns too. */
export async function endsOf(
  machine: Machine,
  paths: string[],
  patterns: [string, string],
): Promise<string[][]> {
  if (paths.length === 0) return [];
  const script = `first=$1 second=$2; shift 2
    for file; do
      if [ $(wc -c <"$file") -le ${SMALL_FILE_BYTES} ]; then cat "$file"; else
        head -n 1 "$file"
        for pattern in "$first" "$second"; do
          echo; tail -c 4000000 "$file" | LC_ALL=C grep -a -E -e "$pattern" | tail -n 1 | head -c 200000
        done
      fi
      printf '\\n#\\n'
    done 2>/dev/null`;
  const parts = (await runScript(machine, script, [...patterns, ...paths], 60_000)).split("\n#\n");
  const expressions = patterns.map((pattern) => new RegExp(pattern, "s"));
  return paths.map((_, index) => {
    const lines = (parts[index] ?? "").split("\n");
    return [lines[0] ?? "", ...expressions.map((each) => lines.findLast((line) => each.test(line)) ?? "")];
  });
}

/** A file may be empty for a moment while it is rewritten. */
export function parseJson(text: string | null | undefined): unknown {
  try {
    return JSON.parse(text ?? "");
  } catch {
    return null;
  }
}

/** What its processes in front hold open. A nested copy has a group of its own. */
export async function filesHeldBy(machine: Machine, { row, family }: AgentProcess): Promise<string[]> {
  const pids = family.flatMap(({ pid, groupId }) => (groupId === row.groupId ? pid : []));
  return (await machine.inspect(pids, [])).flatMap(({ openFiles }) => openFiles);
}
