import { test as base } from "vitest";
import { Sandbox } from "./sandbox.ts";

/** `test`, with a fresh sandbox as `box` that is cleared away afterwards. */
export const test = base.extend<{ box: Sandbox }>({
  // biome-ignore lint/correctness/noEmptyPattern: vitest reads a fixture's needs from this pattern.
  box: async ({}, use) => {
    const box = new Sandbox();
    await use(box);
    await box.dispose();
  },
});
