import { expect, test } from "vitest";
import { operations } from "../../src/protocol/operations.ts";
import { otherVersionIn, VERSION, versionRefusal } from "../../src/protocol/version.ts";

test.for(Object.keys(operations))("%s has a description in whole sentences, and a handler", async (name) => {
  expect(operations[name].description).toMatch(/^[A-Z].{15,}\.$/);
  const { handlers } = await import(`../../src/core/supervisor/operations/${name.split(".")[0]}.ts`);
  expect(handlers[name]).toBeTypeOf("function");
});

test.for([
  [{ ...VERSION, protocol: VERSION.protocol + 10 }, true],
  [{ ...VERSION, protocol: VERSION.protocol - 1 }, false],
  [{ ...VERSION, release: "99.0.0" }, true],
  [{ ...VERSION, release: "0.0.9" }, false],
])("a client of %j is refused in words that it can read", ([client, isOlder]) => {
  expect(otherVersionIn(versionRefusal(client, 42))).toEqual({ pid: 42, isOlder });
});

test("the same version is not refused, and the refusal of 0.1.0 is understood", () => {
  expect(versionRefusal(VERSION, 42)).toBe(null);
  const released =
    "The running supervisor (pid 42) speaks protocol 1, not 2. The supervisor is older: restart it.";
  expect(otherVersionIn(released)).toEqual({ pid: 42, isOlder: true });
});
