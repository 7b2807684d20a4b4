import { expect, test } from "vitest";
import { COMMANDS } from "../../src/protocol/commands.ts";
import { rank } from "../../src/renderer/features/palette/rank.ts";
import { inMacSigns, matches } from "../../src/renderer/window/accelerators.ts";

const press = (key: string, code: string, held = {}) => ({
  ...{ key, code, ctrlKey: true, shiftKey: true, metaKey: false, altKey: false },
  ...held,
});

test.each([
  ["mac", /^(Shift\+)?Cmd\+/],
  // Ctrl with Shift and 2, 6 or the minus key is still a control character.
  ["elsewhere", /^Ctrl\+Shift\+(?![26CV-]$)/],
] as const)("no two shortcuts are alike, and none is a shell's key: %s", (platform, free) => {
  const all = Object.values(COMMANDS).flatMap((command) => command[platform] ?? []);
  expect(new Set(all).size).toBe(all.length);
  expect(all.filter((accelerator) => !free.test(accelerator))).toEqual([]);
});

test("a shortcut goes by its letter, or by its place where the layout has no Latin letter", () => {
  expect(matches(press("P", "KeyR"), "Ctrl+Shift+P")).toBe(true);
  expect(matches(press("L", "KeyP"), "Ctrl+Shift+P")).toBe(false);
  expect(matches(press("З", "KeyP"), "Ctrl+Shift+P")).toBe(true);
  expect(matches(press("p", "KeyP", { shiftKey: false }), "Ctrl+Shift+P")).toBe(false);
  expect(matches(press("P", "KeyP", { altKey: true }), "Ctrl+Shift+P")).toBe(false);
  expect(inMacSigns("Shift+Cmd+Enter")).toBe("⇧⌘↩");
});

test("the palette puts a label's start before its middle, and that before the details", () => {
  const entries = [{ label: "db", details: "api" }, { label: "old API" }, { label: "web" }, { label: "api" }];
  expect(rank(entries, "api").map(({ label }) => label)).toEqual(["api", "old API", "db"]);
});
