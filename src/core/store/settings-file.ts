import { isUtf8 } from "node:buffer";
import { existsSync, readFileSync, realpathSync, renameSync, statSync, writeFileSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { reasonOf } from "../../protocol/reply.ts";
import { SETTINGS, type SettingName, type Settings } from "../../protocol/settings.ts";
import { Announcer } from "../support/announcer.ts";
import { withValue } from "./edit-json.ts";
import { givenIn, type ParsedSettings, parseSettings, pathOf, problemsOf } from "./parse-settings.ts";

const BOM = "\ufeff";

/** Null if the file's shape keeps the change from counting, as a key that is there twice does. */
function withSetting(text: string, name: SettingName, value: unknown): string | null {
  try {
    const changed = withValue(text, pathOf(name, text), value);
    return isDeepStrictEqual(givenIn(changed, name), value) && !parseSettings(changed, {}).broken
      ? changed
      : null;
  } catch {
    return null;
  }
}

/** settings.json, read again whenever it has changed. */
export class SettingsFile {
  readonly changed = new Announcer();
  readonly #path: string;
  readonly #environment: NodeJS.ProcessEnv;
  #last: { version: string; parsed: ParsedSettings } | null = null;

  constructor(path: string, environment: NodeJS.ProcessEnv) {
    this.#path = path;
    this.#environment = environment;
  }

  get values(): Settings {
    return this.read().values;
  }

  problems(): string[] {
    return problemsOf(this.read());
  }

  read(): ParsedSettings {
    try {
      const stat = statSync(this.#path, { throwIfNoEntry: false });
      const version = `${stat?.ino}/${stat?.ctimeMs}/${stat?.size}`;
      if (this.#last?.version !== version) {
        const parsed = parseSettings(stat ? this.#contents().text : "", this.#environment);
        this.#last = { version, parsed: parsed.broken ? this.#withLastLimits(parsed) : parsed };
        this.changed.announce();
      }
      return this.#last.parsed;
    } catch (error) {
      const broken = `settings.json cannot be read: ${reasonOf(error)}`;
      return this.#withLastLimits({ ...parseSettings("", this.#environment), broken });
    }
  }

  /** Changes one value, and keeps the rest of the file as the user wrote it. Undefined removes it. */
  set(name: SettingName, given: unknown): void {
    const { broken } = this.read();
    if (broken) throw new Error(`${broken} Mend that first.`);
    const { schema, wants } = SETTINGS[name];
    const parsed = schema.optional().safeParse(given);
    if (!parsed.success) throw new Error(`${name} must be ${wants}.`);

    // The file may be a link into the user's dotfiles, and a full disk must not leave it half written.
    const path = existsSync(this.#path) ? realpathSync(this.#path) : this.#path;
    const mode = statSync(path, { throwIfNoEntry: false })?.mode;
    const { mark, text } = mode ? this.#contents() : { mark: "", text: "" };
    const changed = withSetting(text, name, parsed.data);
    if (changed === null)
      throw new Error(`settings.json has ${name} or its group twice, or in another form. Change it there.`);
    writeFileSync(`${path}.new`, mark + changed, { mode });
    renameSync(`${path}.new`, path);
    this.read();
  }

  /** Or one bad save would let the whole queue start. */
  #withLastLimits(parsed: ParsedSettings): ParsedSettings {
    const last = Object.entries(this.#last?.parsed.values ?? {});
    const limits = last.filter(([name]) => /^(budget|reaper)\./.test(name));
    return { ...parsed, values: { ...parsed.values, ...Object.fromEntries(limits) } };
  }

  /** `mark` is its byte order mark, if it has one. */
  #contents(): { mark: string; text: string } {
    const bytes = readFileSync(this.#path);
    if (!isUtf8(bytes)) throw new Error("it is not UTF-8. Save it in that encoding.");
    return { mark: bytes.toString().startsWith(BOM) ? BOM : "", text: new TextDecoder().decode(bytes) };
  }
}
