import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { openProfile } from "../../src/core/store/profile.ts";
import { MIGRATIONS } from "../../src/core/store/schema.ts";
import { test } from "../support/fixture.ts";
import { readBack } from "./read-back.ts";

/** A profile as each released format wrote it, and what it holds. Add one with each migration; never edit one. */
const FORMATS = join(import.meta.dirname, "formats");

test("the current format has a stored profile", () => {
  expect(readdirSync(FORMATS)).toContain(String(MIGRATIONS.length));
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
