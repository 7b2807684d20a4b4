import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { expect } from "vitest";
import { copyInMemory, emptyInMemory } from "../../src/core/store/database.ts";
import { assertMayWrite, FIRST, filesOf } from "../../src/core/store/profile-files.ts";
import { test } from "../support/fixture.ts";
import { until } from "../support/sandbox.ts";

const COME_AND_GO = `const fs = require("node:fs");
for (;;) { fs.writeFileSync(process.argv[1], "no frames"); fs.unlinkSync(process.argv[1]); }`;

test("a profile is checked and copied while other commands make and remove its log", async ({ box }) => {
  const files = filesOf(box.profile, FIRST);
  const log = `${files.database}-wal`;
  mkdirSync(files.folder, { recursive: true });
  writeFileSync(files.database, emptyInMemory().serialize());
  box.spawn(process.execPath, ["-e", COME_AND_GO, log]);
  await until(() => existsSync(log));

  expect(() => {
    for (let round = 0; round < 20_000; round++) assertMayWrite(files);
  }).not.toThrow();
  expect(() => {
    for (let round = 0; round < 100; round++) copyInMemory(files.database).close();
  }).not.toThrow();
});
