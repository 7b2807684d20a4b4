import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { test } from "../support/fixture.ts";
import { ROOT } from "../support/sandbox.ts";

test.for([
  ["protocol", "../core/x.ts", false],
  ["core", "../cli/x.ts", false],
  ["core", "electron", false],
  ["renderer", "../core/x.ts", false],
  ["renderer", "node:fs", false],
  ["cli", "../renderer/x.ts", false],
  ["cli", "../core/x.ts", true],
  ["renderer", "../protocol/x.ts", true],
])("the linter's verdict on %s importing %s is %s", async ([layer, source, allowed], { box }) => {
  box.write("home/biome.json", readFileSync(join(ROOT, "biome.json")));
  box.write(`home/src/${layer}/probe.ts`, `import { x } from "${source}";\n\nexport const y = x;\n`);
  const { status, stderr } = await box.run(join(ROOT, "node_modules/.bin/biome"), [
    "lint",
    "--vcs-enabled=false",
    "src",
  ]);
  expect([status === 0, stderr.includes("Imports point down only")]).toEqual([allowed, !allowed]);
});
