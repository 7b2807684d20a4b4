import { expect, test } from "vitest";
import { parseSettings } from "../../src/core/store/parse-settings.ts";
import { COMMANDS } from "../../src/protocol/commands.ts";
import { bindingsOf, Rebindings, SHORTCUT_NAMES, SHORTCUTS } from "../../src/protocol/shortcuts.ts";
import { rank } from "../../src/renderer/features/palette/rank.ts";
import { inMacSigns, keysOf } from "../../src/renderer/window/accelerators.ts";

const press = (key: string, code: string, held = {}) => ({
  ...{ key, code, ctrlKey: true, shiftKey: true, metaKey: false, altKey: false },
  ...held,
});

test.each([
  ["mac", /^(Shift\+)?Cmd\+/],
  // Ctrl with Shift and 2, 6 or the minus key is still a control character.
  ["elsewhere", /^Ctrl\+(Shift\+(?![26CV-]$)|[=0-]$)/],
] as const)("no two shortcuts are alike, and none is a shell's key: %s", (platform, free) => {
  const all = Object.values(COMMANDS).flatMap((command) => command[platform] ?? []);
  expect(new Set(all).size).toBe(all.length);
  expect(all.filter((accelerator) => !free.test(accelerator))).toEqual([]);
});

test("a shortcut goes by its letter, or by its place where the layout has no Latin letter", () => {
  expect(keysOf(press("P", "KeyR"))).toBe("Ctrl+Shift+P");
  expect(keysOf(press("З", "KeyP"))).toBe("Ctrl+Shift+P");
  expect(keysOf(press("}", "BracketRight"))).toBe("Ctrl+Shift+]");
  expect(keysOf(press("P", "KeyP", { altKey: true }))).toBe("Ctrl+Alt+Shift+P");
  // On Dvorak these lie where other layouts have the minus key and W.
  expect(keysOf(press("[", "Minus", { shiftKey: false }))).toBe("Ctrl+[");
  expect(keysOf(press("<", "KeyW"))).toBeNull();
  expect(inMacSigns("Shift+Cmd+Enter")).toBe("⇧⌘↩");
});

test("shortcuts are taken as people write them, and keys that were given to one are no longer another's", () => {
  for (const [platform, onMac] of [
    ["mac", true],
    ["elsewhere", false],
  ] as const)
    expect(Object.keys(bindingsOf({}, onMac))).toEqual(
      SHORTCUT_NAMES.filter((name) => SHORTCUTS[name][platform]),
    );
  const chosen = Rebindings.parse({
    " Tidy": "shift + control + t",
    find: null,
    fit: "f5",
    "zoom-in": "Alt++",
  });
  const bindings = bindingsOf(chosen, false);
  expect(bindings).toMatchObject({
    tidy: "Ctrl+Shift+T",
    fit: "F5",
    "zoom-in": "Alt+=",
    copy: "Ctrl+Shift+C",
  });
  expect([bindings["new-terminal"], bindings.find]).toEqual([undefined, undefined]);
});

test.each([
  [{ fit: "F5", tidy: "T" }, '{"tidy":"T"}'],
  [{ fit: "F5", tidy: "Shift+T" }, '{"tidy":"Shift+T"}'],
  [{ fit: "F5", tidy: "Hyper+Ctrl+T" }, '{"tidy":"Hyper+Ctrl+T"}'],
  [{ fit: "F5", tydy: "Ctrl+T" }, '{"tydy":"Ctrl+T"}'],
  [{ fit: "F5", tidy: "f5" }, '{"fit":"F5","tidy":"f5"}'],
])("a wrong shortcut is named: %j", (shortcuts, wrong) => {
  const { warnings, values } = parseSettings(JSON.stringify({ shortcuts }), {});
  expect([warnings, values.shortcuts]).toEqual([[expect.stringContaining(`not ${wrong}.`)], {}]);
});

test("the palette puts a label's start before its middle, and that before the details", () => {
  const entries = [{ label: "db", details: "api" }, { label: "old API" }, { label: "web" }, { label: "api" }];
  expect(rank(entries, "api").map(({ label }) => label)).toEqual(["api", "old API", "db"]);
});
