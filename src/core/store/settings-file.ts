import { readFileSync, statSync } from "node:fs";
import { reasonOf } from "../../protocol/reply.ts";
import type { Settings } from "../../protocol/settings.ts";
import { Announcer } from "../support/announcer.ts";
import { type ParsedSettings, parseSettings } from "./parse-settings.ts";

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

  #text(): string {
    return new TextDecoder().decode(readFileSync(this.#path));
  }
}
