import { expect } from "vitest";
import { test } from "./guest.ts";

// An emulated machine needs many times the usual minute.
test.for(["over SSH", "locally"])("the self-test passes %s", async (where, { guest }) => {
  const { checks } = await guest[where].json("doctor", "--self-test", "--timeout", "500");
  expect(checks.filter(({ status }) => status !== "ok")).toEqual([]);
  expect(checks.map(({ name }) => name)).toContain("bystander");
});
