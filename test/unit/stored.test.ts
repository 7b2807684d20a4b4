import { readFileSync, statSync } from "node:fs";
import { expect } from "vitest";
import { emptyInMemory } from "../../src/core/store/database.ts";
import { History } from "../../src/core/store/history.ts";
import { SettingsFile } from "../../src/core/store/settings-file.ts";
import { test } from "../support/fixture.ts";
import { MB } from "../support/sandbox.ts";

const HOUR = 3600_000;
const NOW = 1000 * HOUR;

test("history is thinned with age, keeps peaks and endings, and forgets after a week", async () => {
  const history = new History(emptyInMemory());
  const peakAt = NOW - 30 * HOUR;
  history.record("local", [{ name: "nt-old", title: null, bytes: MB }], NOW - 200 * HOUR);
  for (let at = NOW - 180 * HOUR, count = 0; at < NOW; at += 60_000, count++) {
    const short =
      at > peakAt - HOUR && at <= peakAt ? [{ name: "nt-short", title: null, bytes: count * MB }] : [];
    history.record(
      "local",
      [{ name: "nt-a", title: "A", bytes: (at === peakAt ? 9000 : 100 + 50 * (count % 2)) * MB }, ...short],
      at,
    );
  }
  await history.thin(NOW);
  const [long, short, ...rest] = history.read("local", 0);
  expect(rest).toEqual([]);
  expect(long.points).toContainEqual([peakAt, 9000 * MB]);
  expect(long.points.length).toBeLessThan(6 * 24 + 24 * 12 + 70);
  expect(long.points[0][0]).toBeGreaterThanOrEqual(NOW - 170 * HOUR);
  expect(short.points.at(-1)).toEqual([peakAt + 60_000, null]);
});

test("a time without samples is a gap, while it lasts, after a crash and after thinning", async () => {
  const database = emptyInMemory();
  const sample = (history: History, ...seconds: number[]) => {
    for (const at of seconds)
      history.record("local", [{ name: "nt-a", title: "A", bytes: MB }], NOW + at * 1000);
  };
  const gapsAt = (history: History, second: number) =>
    history
      .readUntil("local", 0, NOW + second * 1000)[0]
      .points.flatMap(([at, bytes], index, all) =>
        bytes === null ? [[at, all[index + 1]?.[0]].map((time) => time && (time - NOW) / 1000)] : [],
      );
  const crashed = new History(database);
  sample(crashed, 0, 15, 30, 45, 60);
  expect([gapsAt(crashed, 75), gapsAt(crashed, 180)]).toEqual([[], [[61, undefined]]]);

  const next = new History(database);
  sample(next, 180, 195, 210, 225, 240);
  expect(gapsAt(next, 240)).toEqual([[61, 180]]);
  await next.thin(NOW + 48 * HOUR);
  expect(gapsAt(next, 240)).toEqual([[61, 180]]);
});

test("history past its limit is cut to within 20 MB", async () => {
  const database = emptyInMemory();
  database.exec(`WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 799999)
    INSERT INTO memory_points SELECT 200 + i % 2000, ${NOW / 1000} + 1798000000 - i / 2000 * 15, 9000000 + i FROM n`);
  await new History(database).thin(NOW);
  expect(database.prepare("SELECT count(*) FROM memory_points").pluck().get()).toBeLessThanOrEqual(700_000);
  expect(database.pragma("page_count", { simple: true }) * 4096).toBeLessThan(20 * MB);
});

test("a setting is changed where it stands, and the rest of the file stays", ({ box }) => {
  const path = box.write(
    "settings.json",
    '{\r\n  // für später\r\n  "Reaper.Batch": 3,\r\n  "reaper": { "scope": "all" },\r\n}',
  );
  const settings = new SettingsFile(path, {});
  settings.set("reaper.batch", "5");
  settings.set("reaper.scope", undefined);
  settings.set("terminal.fontSize", 15);
  expect(() => settings.set("reaper.graceHours", 0)).toThrow("above 0");
  expect(settings.read()).toMatchObject({
    warnings: [],
    values: { "reaper.batch": 5, "reaper.scope": "ours", "terminal.fontSize": 15 },
  });
  expect(readFileSync(path, "utf8")).toContain('// für später\r\n  "Reaper.Batch": 5,');
});

const AS_SAVED =
  '{\r\n\t// für später\r\n\t"terminal": {\r\n\t\t"fontFamily": "Überall 等幅"\r\n\t}\r\n}\r\n';

test("settings with a BOM, CRLF, tabs and non-ASCII text are read, and changed in the same style", ({
  box,
}) => {
  const path = box.write("settings.json", `\ufeff${AS_SAVED}`, 0o600);
  const settings = new SettingsFile(path, {});
  expect(settings.read()).toMatchObject({
    broken: null,
    warnings: [],
    values: { "terminal.fontFamily": "Überall 等幅" },
  });
  settings.set("terminal.fontSize", 15);
  expect(readFileSync(path, "utf8")).toBe(
    `\ufeff${AS_SAVED.replace('等幅"', '等幅",\r\n\t\t"fontSize": 15')}`,
  );
  expect(statSync(path).mode & 0o777).toBe(0o600);
});

test.for(["utf16le", "latin1"] as const)(
  "settings in %s are refused by name, and never rewritten",
  (encoding, { box }) => {
    const bytes = Buffer.from(`\ufeff${AS_SAVED}`, encoding);
    const path = box.write("settings.json", bytes);
    const settings = new SettingsFile(path, {});
    expect(settings.read().broken).toBe(
      "settings.json cannot be read: it is not UTF-8. Save it in that encoding.",
    );
    expect(() => settings.set("theme", "dark")).toThrow("UTF-8");
    expect(readFileSync(path)).toEqual(bytes);
  },
);

test("a warning names the entry of a list that is wrong, and an object where a value belongs", ({ box }) => {
  const text = '{ "theme": {}, "agents": [{ "name": "goose" }, { "label": "No name" }] }';
  expect(new SettingsFile(box.write("settings.json", text), {}).problems()).toEqual([
    expect.stringMatching(/^theme must be .*, not \{\}\./),
    expect.stringContaining('not {"label":"No name"}.'),
  ]);
});

test("a change that a repeated key would hide is refused", ({ box }) => {
  const settings = new SettingsFile(box.write("settings.json", '{ "watch": true, "watch": true }'), {});
  expect(() => settings.set("watch", false)).toThrow("twice");
});
