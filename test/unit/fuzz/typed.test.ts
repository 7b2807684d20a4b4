import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect } from "vitest";
import { parseSettings } from "../../../src/core/store/parse-settings.ts";
import { SettingsFile } from "../../../src/core/store/settings-file.ts";
import { parseSize } from "../../../src/protocol/format.ts";
import { settingEntries } from "../../../src/protocol/settings.ts";
import { copiedText } from "../../../src/renderer/parts/terminal/osc52.ts";
import { test } from "../../support/fixture.ts";
import { anyText, damaged, expectSound, runs } from "./fuzz.ts";

const SETTINGS_FILES = [
  '{\n  // mine\n  "reaper": { "batch": 4, "graceHours": 0.5, },\n  "agents": [{ "name": "goose" }]\n}\n',
  '{\r\n\t"Reaper.Batch": "4", /* später */\r\n\t"terminal": { "fontSize": 15 }\r\n}',
];

test("a damaged size is refused or read soundly", () => expectSound(parseSize, "4 GiB", "1,5g", ".5T"));

test("a size that is too large to count is none", () => {
  expect(parseSize(`${"9".repeat(400)}G`)).toBeNull();
});

test("any text can be copied, and a damaged request copies text or nothing", () => {
  fc.assert(
    fc.property(anyText, damaged("c;aMOpbGxv", "c;?"), (text, payload) => {
      expect(copiedText(`c;${Buffer.from(text).toString("base64")}`)).toBe(text || null);
      expect(copiedText(payload) ?? "").toBeTypeOf("string");
    }),
    runs(500),
  );
});

test("any settings file gives a usable value for every setting", () => {
  const anyName = fc.constantFrom(...settingEntries.map(([name]) => name), "reaper", "__proto__");
  const anyValues = fc.dictionary(anyName, fc.jsonValue()).map((values) => JSON.stringify(values));
  fc.assert(
    fc.property(fc.oneof(damaged(...SETTINGS_FILES), anyValues), (text) => {
      const { values, broken } = parseSettings(text, {});
      for (const [name, { schema }] of settingEntries)
        expect(schema.parse(values[name])).toEqual(values[name]);
      if (broken) expect(broken).toMatch(/line \d+/);
    }),
    runs(1000),
  );
});

test("a value that is not used is named in a warning", () => {
  const defaults = parseSettings("", {}).values;
  fc.assert(
    fc.property(fc.constantFrom("theme", "reaper.enabled", "reaper"), fc.jsonValue(), (name, value) => {
      fc.pre(
        typeof value !== "string" && value !== true && !(name === "reaper" && value?.constructor === Object),
      );
      const { values, warnings } = parseSettings(JSON.stringify({ [name]: value }), {});
      if (values["reaper.enabled"] === defaults["reaper.enabled"]) expect(warnings.join()).toContain(name);
    }),
    runs(500),
  );
});

test("changing one setting changes no other, or is refused and leaves the file", ({ box }) => {
  const change = fc.constantFrom<[string, unknown]>(
    ["reaper.batch", 9],
    ["terminal.fontSize", 20],
    ["theme", "dark"],
  );
  const odd = fc.constantFrom(
    '{"reaper": 3}',
    '{"reaper":{"batch":1},"reaper":{"scope":"all"}}',
    "// only",
    '{"theme":"light","theme":"light"}',
  );
  fc.assert(
    fc.property(fc.oneof(damaged(...SETTINGS_FILES), odd), change, (text, [name, value]) => {
      fc.pre(text.isWellFormed());
      const path = box.write("settings.json", text);
      const before = parseSettings(text, {});
      try {
        new SettingsFile(path, {}).set(name, value);
      } catch (error) {
        expect([error.message, readFileSync(path, "utf8")]).toEqual([
          expect.stringMatching(/settings\.json/),
          text,
        ]);
        return;
      }
      expect(new SettingsFile(path, {}).read()).toMatchObject({
        broken: null,
        values: { ...before.values, [name]: value },
      });
    }),
    runs(1000),
  );
});
