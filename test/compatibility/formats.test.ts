import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { emptyInMemory, openForWriting } from "../../src/core/store/database.ts";
import { openProfile } from "../../src/core/store/profile.ts";
import { FORMAT } from "../../src/core/store/schema.ts";
import { openSqlite } from "../../src/core/store/sqlite.ts";
import { test } from "../support/fixture.ts";
import { readBack } from "./read-back.ts";

/**
 * Profiles as each released format wrote them, and what they hold. Add one with each migration; never edit one.
 * `3` has a row of every kind, and `3-used` is what the commands of 0.1.0 left after real use.
 */
const FORMATS = join(import.meta.dirname, "formats");

test("the current format has a stored profile", () => {
  expect(readdirSync(FORMATS)).toContain(String(FORMAT));
});

test.for(readdirSync(FORMATS))(
  "a profile of format %s opens whole, and again after that",
  async (format, { box }) => {
    // Claimed first: if this machine was up at the times that it holds, it would take it for another's.
    openProfile(box.env);
    cpSync(join(FORMATS, format, "profile"), box.profile, { recursive: true });
    const expected = JSON.parse(readFileSync(join(FORMATS, format, "contents.json"), "utf8"));
    expect(await readBack(box)).toMatchObject(expected);
    expect(await readBack(box)).toMatchObject(expected);
  },
);

test("format 3 keeps nothing that was deleted, and no ending that has no list of its own", ({ box }) => {
  const path = box.write("released.db", readFileSync(join(FORMATS, "3/profile/moorage.db")));
  const released = openSqlite(path, {});
  released.exec(
    "INSERT INTO meta VALUES ('gone', printf('%.9000c', 'x') || 'deleted words'); DELETE FROM meta WHERE key = 'gone'",
  );
  released.close();
  expect(readFileSync(path).includes("deleted words")).toBe(true);

  const database = openForWriting(path);
  const targets = database.prepare("SELECT DISTINCT intent ->> 'targets' FROM ledger_endings").pluck().all();
  database.close();
  expect([targets, readFileSync(path).includes("deleted words")]).toEqual([["[]"], false]);
});

test("a new database has the very tables of one that was released", ({ box }) => {
  const tablesOf = (database) => {
    box.onDispose(() => database.close());
    const definitions = database
      .prepare("SELECT sql FROM sqlite_schema WHERE sql NOT NULL ORDER BY name")
      .pluck()
      .all();
    return definitions.map((sql) => sql.replace(/\s/g, ""));
  };
  const released = box.write("released.db", readFileSync(join(FORMATS, "3-used/profile/moorage.db")));
  expect(tablesOf(emptyInMemory())).toEqual(tablesOf(openForWriting(released)));
});

test("a released node that had only a label and a number takes its task's title, and no other does", ({
  box,
}) => {
  const path = box.write("released.db", readFileSync(join(FORMATS, "3/profile/moorage.db")));
  const titles = ["Claude Code 17", "Codex 2 review", "Sprint 3"];
  const released = openSqlite(path, {});
  const copy = released.prepare(
    `INSERT INTO nodes SELECT @title, project_id, @title, frame, folder, machine, socket, name, @title, NULL, NULL, 0 FROM nodes LIMIT 1`,
  );
  for (const title of titles) copy.run({ title });
  released.close();

  const database = openForWriting(path);
  const untitled = database.prepare("SELECT node_id FROM marks WHERE marks ->> 'isUntitled'").pluck().all();
  database.close();
  expect(titles.filter((title) => untitled.includes(title))).toEqual(["Claude Code 17"]);
});
