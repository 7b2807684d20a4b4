import { expect } from "vitest";
import { parseSettings } from "../../src/core/store/parse-settings.ts";
import { test } from "../support/fixture.ts";
import { describeWith } from "../support/programs.ts";
import commands from "./command-line.json";
import { commandShapes } from "./shapes.ts";

type Shapes = Record<string, string[]>;

/** A pin holds what the manual has shown, and programs depend on it. Lines may be added to one, and none may go. */
const missing = (pinned: Shapes, now: Shapes): string[] =>
  Object.entries(pinned).flatMap(([name, lines]) =>
    now[name] ? lines.filter((line) => !now[name].includes(line)).map((line) => `${name}: ${line}`) : name,
  );

describeWith(["tmux"], "the command line's JSON", () => {
  test("still has every field that was released, with its type", { timeout: 120_000 }, async ({ box }) => {
    expect(missing(commands, await commandShapes(box))).toEqual([]);
  });
});

const FLAGS = {
  open: "",
  ls: "--watch --all-hosts --host --json",
  new: "--cwd --title --host",
  kill: "--yes --strays --spare --socket --host",
  status: "--owners --host",
  attach: "--socket --host",
  send: "--force --socket --host",
  focus: "--socket --host",
  sleep: "--force --socket --host",
  wake: "--shell --socket --host",
  reap: "--dry-run --host",
  free: "--dry-run --include-strays --yes --host",
  pause: "--host",
  continue: "--host",
  log: "--limit --host",
  daemon: "install uninstall",
  serve: "--port --listen --rotate",
  doctor: "--host",
};

test("every command that was released still has its flags", async ({ box }) => {
  for (const [command, flags] of Object.entries(FLAGS)) {
    const words = (await box.moorage(command, "--help")).stdout.split(/[\s,]+/);
    expect(words.slice(0, 3)).toEqual(["Usage:", "moorage", command]);
    expect(words, command).toEqual(expect.arrayContaining(flags.split(" ").filter(Boolean)));
  }
});

/** Each with its default, another value, and the variable that overrides it. */
const SETTINGS = [
  ["theme", "system", "dark"],
  ["terminal.fontFamily", null, "Menlo"],
  ["terminal.fontSize", 13, 48],
  ["terminal.shell", null, "/bin/sh"],
  ["terminal.scrollback", 50_000, 1000],
  ["agents", [], [{ name: "mine", label: "Mine", command: "my-agent" }]],
  ["watch", true, false],
  ["reaper.enabled", true, false],
  ["reaper.scope", "ours", "all"],
  ["reaper.machines", [], ["build"]],
  ["reaper.graceHours", null, 0.5, "GRACE_HOURS"],
  ["reaper.idleTimeoutHours", null, 12],
  ["reaper.minAvailableMb", null, 2048, "MIN_AVAILABLE_MB"],
  ["reaper.maxDetached", null, 20, "MAX_DETACHED"],
  ["reaper.batch", 8, 4, "REAP_BATCH"],
  ["reaper.swapFreePercent", 20, 5, "SWAP_FREE_PCT"],
  ["reaper.psiFullAvg60", 10, 30, "PSI_FULL_AVG60"],
  ["runaway.pause", false, true],
  ["kill.graceSeconds", 5, 1],
  ["kill.writingGraceSeconds", 30, 120],
];

test.for(SETTINGS)(
  "the setting %s still has its default, and takes another value",
  ([name, fallback, other, variable]) => {
    const read = (file: object, environment = {}) =>
      parseSettings(JSON.stringify(file), environment).values[name];
    expect([read({}), read({ [name]: other })]).toEqual([fallback, other]);
    if (variable) expect(read({}, { [`NODETERM_SESSION_${variable}`]: String(other) })).toBe(other);
  },
);
