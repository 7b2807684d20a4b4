import type { Machine } from "../machine/machine.ts";
import { runScript } from "../support/programs.ts";

export type StoreFile = { path: string; modifiedAt: number; fields: Record<string, string | undefined> };

/** An extended regular expression for the start of a JSON string that does not open with markup. */
export const PROSE = '([^<#"\\\\]|\\\\.)([^"\\\\]|\\\\.){0,200}';
export const ANY_TEXT = '([^"\\\\]|\\\\.)*';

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
 * string, and then a pattern for that string. A missing folder is an empty store.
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
    find . -type f -path "$pattern" -exec stat $style "$format" {} + || exit 1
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
