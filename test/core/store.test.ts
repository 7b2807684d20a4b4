import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { openSqlite } from "../../src/core/store/sqlite.ts";
import { supervise } from "../support/client.ts";
import { test } from "../support/fixture.ts";
import { describeWith } from "../support/programs.ts";

const alter = (path: string, sql: string) => openSqlite(path, {}).exec(sql).close();

const HARM = {
  "another program's": [(path) => alter(path, "PRAGMA application_id = 7"), /not one of Moorage's/],
  "of a format that was never released": [
    (path) => alter(path, "PRAGMA user_version = 2"),
    /no release wrote format 2/,
  ],
  newer: [(path) => alter(path, "PRAGMA user_version = 999"), /newer Moorage \(format 999/],
};

describeWith(["tmux"], "the profile", () => {
  test.for(Object.keys(HARM))("leaves a database untouched that is %s", async (kind, { box }) => {
    const { name } = await box.json("new");
    const path = join(box.profile, "moorage.db");
    const [harm, message] = HARM[kind];
    harm(path);
    const before = readFileSync(path);
    for (const command of [["ls"], ["new"], ["serve"]]) {
      expect(await box.json(...command)).toEqual({ ok: false, reason: expect.stringMatching(message) });
    }
    expect(readFileSync(path).equals(before)).toBe(true);
    expect(await box.sessionNames()).toEqual([name]);
  });

  test("is the user's alone, and works at a path too long for a socket", async ({ box }) => {
    const folder = join(box.root, "long name ".repeat(12).trim());
    box.env.MOORAGE_HOME = folder;
    const { newNode } = await supervise(box);
    const node = await newNode();
    expect((await box.json("ls")).sessions).toMatchObject([{ nodeId: node.id }]);
    expect([statSync(folder).mode & 0o777, statSync(join(folder, "moorage.db")).mode & 0o777]).toEqual([
      0o700, 0o600,
    ]);
  });
});
