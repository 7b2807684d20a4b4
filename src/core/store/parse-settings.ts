import { type ParseError, parse, printParseErrorCode } from "jsonc-parser";
import type { z } from "zod";
import {
  REAPER_OFF,
  type SettingName,
  type Settings,
  type SettingsState,
  settingEntries,
} from "../../protocol/settings.ts";

export type ParsedSettings = Omit<SettingsState, "path">;

/** Everything that is wrong with them, for people. */
export const problemsOf = ({ broken, warnings }: ParsedSettings): string[] =>
  broken ? [broken, ...warnings] : warnings;

const isObject = (value: unknown): value is object =>
  typeof value === "object" && value !== null && !Array.isArray(value);

const isGroup = (path: string) => settingEntries.some(([name]) => name.startsWith(`${path.toLowerCase()}.`));

/** `{ "reaper": { "batch": 4 } }` and `{ "reaper.batch": 4 }` are the same. */
const flatten = (object: object, prefix = ""): [string, unknown][] =>
  Object.entries(object).flatMap(([key, value]): [string, unknown][] => {
    const path = prefix + key.trim();
    return isObject(value) && isGroup(path) ? flatten(value, `${path}.`) : [[path, value]];
  });

function parseFile(text: string): { entries: [string, unknown][]; broken: string | null } {
  const errors: ParseError[] = [];
  const parsed: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [error] = errors;
  if (error) {
    const line = text.slice(0, error.offset).split(/\r\n|\r|\n/).length;
    const problem = printParseErrorCode(error.error)
      .replace(/\B[A-Z]/g, " $&")
      .toLowerCase();
    return { entries: [], broken: `settings.json cannot be read: ${problem} on line ${line}.` };
  }
  if (parsed === undefined || isObject(parsed)) return { entries: flatten(parsed ?? {}), broken: null };
  return { entries: [], broken: "settings.json cannot be read: line 1 must open one object, with {." };
}

/** Of a list or an object, the entry that is wrong. */
function wrongPartOf(value: unknown, issue: z.core.$ZodIssue | undefined): unknown {
  const key = issue?.code === "unrecognized_keys" ? (issue.path[0] ?? issue.keys[0]) : issue?.path[0];
  if (Array.isArray(value) && typeof key === "number") return value[key];
  const entry =
    isObject(value) &&
    Object.entries(value).find(([name]) => name.trim().toLowerCase() === String(key).toLowerCase());
  return entry ? Object.fromEntries([entry]) : value;
}

/** Never fails: each bad value falls back to its default, with a warning that names it. */
export function parseSettings(text: string, environment: NodeJS.ProcessEnv): ParsedSettings {
  const { entries, broken } = parseFile(text);
  const unused = new Map(entries.map(([key, value]) => [key.toLowerCase(), { key, value }]));
  const result: ParsedSettings = { values: {} as Settings, warnings: [], broken, overridden: {} };

  for (const [name, { schema, wants, fallback, variable }] of settingEntries) {
    const inFile = unused.get(name.toLowerCase());
    unused.delete(name.toLowerCase());
    const override =
      variable && environment[variable] !== undefined
        ? { key: variable, value: environment[variable] }
        : null;
    const given = override ?? inFile;
    const parsed = given && schema.safeParse(given.value);
    if (override) result.overridden[name] = override.key;
    if (given && !parsed?.success) {
      const value = JSON.stringify(wrongPartOf(given.value, parsed?.error?.issues[0])).slice(0, 100);
      result.warnings.push(`${given.key} must be ${wants}, not ${value}. The default is used.`);
    }
    Object.assign(result.values, { [name]: parsed?.success ? parsed.data : fallback });
  }
  const off = environment[REAPER_OFF.variable];
  const isOff = REAPER_OFF.schema.safeParse(off);
  if (off !== undefined && !isOff.success)
    result.warnings.push(`${REAPER_OFF.variable} must be 1 or true, not ${JSON.stringify(off)}.`);
  if (isOff.data) {
    result.values["reaper.enabled"] = false;
    result.overridden["reaper.enabled"] = REAPER_OFF.variable;
  }
  for (const { key } of unused.values())
    result.warnings.push(`settings.json has "${key}", which is no setting.`);
  return result;
}

/** What the file gives for a setting, before that is checked. */
export const givenIn = (text: string, name: SettingName): unknown =>
  parseFile(text).entries.findLast(([key]) => key.toLowerCase() === name.toLowerCase())?.[1];

/** Every path in the file that spells the start of a dotted name, with the rest of that name added. */
function spellings(value: unknown, name: string): { path: string[]; missing: number }[] {
  const rest = name.split(".").filter(Boolean);
  const deeper = Object.entries(isObject(value) ? value : {}).flatMap(([key, inner]) =>
    `${name}.`.toLowerCase().startsWith(`${key.trim().toLowerCase()}.`)
      ? spellings(inner, name.slice(key.trim().length + 1)).map(({ path, missing }) => ({
          path: [key, ...path],
          missing,
        }))
      : [],
  );
  return [{ path: rest, missing: rest.length }, ...deeper];
}

/** Where a setting stands in the file, as it is spelled there, or else where it should go. The last one counts. */
export function pathOf(name: SettingName, text: string): string[] {
  const found = spellings(parse(text, [], { allowTrailingComma: true }), name);
  return found.reduce((best, each) => (each.missing <= best.missing ? each : best)).path;
}
