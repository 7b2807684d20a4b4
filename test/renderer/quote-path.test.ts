import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { quotePath } from "../../src/renderer/parts/terminal/quote-path.ts";

test("a shell reads any quoted path back as it was, and no control character is typed", () => {
  const name = fc.string({ unit: fc.constantFrom(..."a '\"\\$`!*~#;(){}\n\t\x1b\x03\x9bé世🚀") });
  const paths = fc.sample(name, { numRuns: 500, seed: 1 }).map((each) => `/${each}`);
  const words = paths.map(quotePath).join(" ");
  expect(words).not.toMatch(/\p{Cc}/u);
  const printed = execFileSync("bash", ["-c", `printf '%s\\0' ${words}`], { encoding: "utf8" });
  expect(printed.split("\0").slice(0, -1)).toEqual(paths);
});
