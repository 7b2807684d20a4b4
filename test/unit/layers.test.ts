import { readdirSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { expect } from "vitest";
import { test } from "../support/fixture.ts";
import { ROOT } from "../support/sandbox.ts";

/** Who imports what, and the rule that forbids it. Each import is of a type alone. */
const IMPORTS = [
  ["core/policy", "core/sessions", null],
  ["core/sessions", "core/policy", "points-upward"],
  ["core/lifecycle", "core/supervisor", "points-upward"],
  ["core/machine", "core/store", "points-upward"],
  ["core/unlisted", "core/support", "is-in-no-layer"],
  ["cli", "core/supervisor", null],
  ["core/supervisor", "cli", "points-upward"],
  ["protocol", "core/support", "points-upward"],
  ["cli", "renderer/ui", "points-upward"],
  ["renderer/app", "protocol", null],
  ["renderer/app", "core/support", "points-upward"],
  ["renderer/ui", "renderer/supervisor", "points-upward"],
  ["renderer/features/one", "renderer/parts", null],
  ["renderer/features/one/inner", "renderer/features/one", null],
  ["renderer/features/one", "renderer/features/other", "imports-another-feature"],
];

test("the check of the layers refuses what points upward or sideways, and cycles", async ({ box }) => {
  const expected = [];
  const probe = (file: string, source: string, rule: string | null) => {
    box.write(`home/src/${file}`, `import type { T as U } from "${source}";\nexport type T = U[];\n`);
    if (rule) expected.push(`src/${file} ${rule}`);
  };
  IMPORTS.forEach(([from, to, rule], index) => {
    box.write(`home/src/${to}/target.ts`, "export type T = 1;\n");
    probe(`${from}/probe${index}.tsx`, `${posix.relative(from, to)}/target.ts`, rule);
  });
  probe("core/tmux/one.ts", "./other.ts", "is-in-a-cycle");
  probe("core/tmux/other.ts", "./one.ts", null);
  probe("core/support/desktop.ts", "electron", "needs-electron");
  probe("renderer/ui/files.ts", "node:fs", "needs-node");
  box.write("home/src/core/store/sqlite.ts", "export type T = 1;\n");
  probe("core/sessions/sql.ts", "../store/sqlite.ts", "opens-the-database");

  const check = (...words: string[]) =>
    box.run(join(ROOT, "node_modules/.bin/depcruise"), [
      "src",
      "--config",
      join(ROOT, ".dependency-cruiser.js"),
      ...words,
    ]);
  const { violations } = JSON.parse((await check("--output-type", "json")).stdout).summary;
  expect(violations.map(({ from, rule }) => `${from} ${rule.name}`).sort()).toEqual(expected.sort());
  expect((await check()).status).not.toBe(0);
});

const filesThat = (pattern: RegExp): string[] =>
  readdirSync(join(ROOT, "src/core"), { recursive: true, encoding: "utf8" }).filter(
    (file) => file.endsWith(".ts") && pattern.test(readFileSync(join(ROOT, "src/core", file), "utf8")),
  );

test("outside lifecycle, a signal is only passed on, or asks tmux for its socket", () => {
  const outside = filesThat(/\.signal\(/).filter((file) => !file.startsWith("lifecycle/"));
  expect(outside.sort()).toEqual(["machine/tmux/list-socket.ts", "self-test/fence.ts"]);
});
