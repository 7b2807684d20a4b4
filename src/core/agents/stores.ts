import type { Machine } from "../machine/machine.ts";
import { runScript } from "../support/programs.ts";
import type { AgentProcess } from "./agent.ts";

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
 * Finds an agent's files by a `find -path` pattern, and the first match of each field in each. Transcripts
 * can be gigabytes and on another machine, so only the matches travel. A field is what leads up to a JSON
 * string, and then a pattern for that string. A missing folder is an empty store, and a file that is
 * deleted meanwhile is left out.
 */
export async function scanStore(
  machine: Machine,
  folder: string,
  pattern: string,
  fields: Record<string, [lead: string, value: string]> = {},
): Promise<StoreFile[]> {
  const wanted = Object.entries(fields);
  const script = `
    [ -e "$1" ] || exit 0
    cd -- "$1" || exit 1
    pattern=$2; shift 2
    if stat -c %Y . >/dev/null 2>&1; then style=-c format='%n:%Y'; else style=-f format='%N:%m'; fi
    list() { LC_ALL=C find . -type f -path "$pattern" -exec stat $style "$format" {} +; [ $? -le 1 ] || echo "find failed." >&2; }
    { why=$(list 2>&1 >&3 | grep -v '[.]/.*No such file or directory$'); } 3>&1
    [ -z "$why" ] || { echo "$why" >&2; exit 1; }
    for field; do echo; find . -type f -path "$pattern" -exec grep -a -m 1 -H -o -E -e "$field" {} + ; done
    exit 0`;
  const output = await runScript(
    machine,
    script,
    [folder, pattern, ...wanted.map(([, parts]) => parts.join(""))],
    60_000,
  );

  const files = new Map<string, StoreFile>();
  let section = -1;
  for (const line of output.split("\n")) {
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
  (await scanStore(machine, folder, pattern)).map(({ path }) => `${folder}/${path}`);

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
