import { expect, test } from "vitest";
import { copiedText } from "../../src/renderer/parts/terminal/osc52.ts";

test.each(["c", ""])("copies UTF-8 to the targets %j", (targets) => {
  expect(copiedText(`${targets};${Buffer.from("✻ héllo 世界").toString("base64")}`)).toBe("✻ héllo 世界");
});

test.each(["c;?", "c;", "c", "c;not base64", "c;a"])("%j copies nothing", (payload) => {
  expect(copiedText(payload)).toBeNull();
});
