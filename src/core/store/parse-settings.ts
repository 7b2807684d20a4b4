import { type ParseError, parse, printParseErrorCode } from "jsonc-parser";
import { type SettingName, type Settings, settingEntries } from "../../protocol/settings.ts";

export type ParsedSettings = {
  values: Settings;
  warnings: string[];
  /** Why the file could not be used at all. */
  broken: string | null;
  /** Settings that a variable overrides, with its name. */
  overridden: Partial<Record<SettingName, string>>;
};

const isObject = (value: unknown): value is object =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** `{ "reaper": { "batch": 4 } }` and `{ "reaper.batch": 4 }` are the same. */
const flatten = (object: object, prefix = ""): [string, unknown][] =>
  Object.entries(object).flatMap(([key, value]): [string, unknown][] =>
    isObject(value) ? flatten(value, `${prefix}${key.trim()}.`) : [[prefix + key.trim(), value]],
  );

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
      const value = JSON.stringify(given.value).slice(0, 60);
      result.warnings.push(`${given.key} must be ${wants}, not ${value}. The default is used.`);
    }
    Object.assign(result.values, { [name]: parsed?.success ? parsed.data : fallback });
  }
  for (const { key } of unused.values())
    result.warnings.push(`settings.json has "${key}", which is no setting.`);
  return result;
}
