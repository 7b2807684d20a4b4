import { existsSync, readFileSync, realpathSync, renameSync, statSync, writeFileSync } from "node:fs";
import { applyEdits, modify } from "jsonc-parser";
import { reasonOf } from "../../protocol/reply.ts";
import { SETTINGS, type SettingName, type Settings } from "../../protocol/settings.ts";
import { Announcer } from "../support/announcer.ts";
import { type ParsedSettings, parseSettings, pathOf } from "./parse-settings.ts";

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

  /** Everything that is wrong with it, for people. */
  problems(): string[] {
    const { broken, warnings } = this.read();
    return broken ? [broken, ...warnings] : warnings;
  }

  read(): ParsedSettings {
    try {
      const stat = statSync(this.#path, { throwIfNoEntry: false });
      const version = `${stat?.ino}/${stat?.ctimeMs}/${stat?.size}`;
      if (this.#last?.version !== version) {
        this.#last = { version, parsed: parseSettings(stat ? this.#text() : "", this.#environment) };
        this.changed.announce();
      }
      return this.#last.parsed;
    } catch (error) {
      return {
        ...parseSettings("", this.#environment),
        broken: `settings.json cannot be read: ${reasonOf(error)}`,
      };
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
    const text = existsSync(path) ? this.#text() : "";
    const edits = modify(text, pathOf(name, text), parsed.data, {
      formattingOptions: { insertSpaces: true, tabSize: 2 },
    });
    writeFileSync(`${path}.new`, applyEdits(text, edits));
    renameSync(`${path}.new`, path);
    this.read();
  }

  #text(): string {
    return new TextDecoder().decode(readFileSync(this.#path));
  }
}
