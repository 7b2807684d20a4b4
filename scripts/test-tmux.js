// Runs the tests that depend on tmux's behaviour against several of its releases.
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fromCondaForge } from "./conda.js";
import { build, install, ROOT, say } from "./prepare.js";

const VERSIONS = ["3.1", "3.3", "3.6"];
const SUITE = [
  ...["cli/kill", "cli/ls", "cli/new", "cli/send", "cli/tmux-panes", "cli/tmux-version"],
  ...[
    "core/idle",
    "core/input",
    "core/presence",
    "core/sleep",
    "core/terminals",
    "core/work",
    "core/workspace",
  ],
  "unit/fuzz/tmux",
].map((name) => `test/${name}.test.ts`);

/** The package's own `bin` also holds ncurses' and OpenSSL's programs, which must not replace the system's. */
function folderWithOnly(tmux) {
  const folder = join(tmux, "../../tmux-only");
  mkdirSync(folder, { recursive: true });
  if (!existsSync(join(folder, "tmux"))) symlinkSync(tmux, join(folder, "tmux"));
  return folder;
}

function passesWith(version, tests) {
  // Before 3.4, tmux cannot copy with an ncurses newer than itself, and may crash when it tries.
  const companions = /^3\.[0-3]\D?$/.test(version) ? ["ncurses<6.4"] : [];
  const folder = folderWithOnly(fromCondaForge("tmux", `tmux=${version}`, ...companions));
  say(`testing with tmux ${version}.`);
  const env = { ...process.env, PATH: folder + delimiter + process.env.PATH, MOORAGE_TEST_TMUX: version };
  return spawnSync("npx", ["vitest", "run", ...tests], { cwd: ROOT, stdio: "inherit", env }).status === 0;
}

function upgradePasses() {
  say("testing an upgrade of tmux under a running server.");
  const programs = ["3.5a", "3.6"].map((version) => [version, fromCondaForge("tmux", `tmux=${version}`)]);
  const env = { ...process.env, MOORAGE_TEST_TMUXES: JSON.stringify(Object.fromEntries(programs)) };
  const args = ["vitest", "run", "--config", "test/upgrade/vitest.config.ts"];
  return spawnSync("npx", args, { cwd: ROOT, stdio: "inherit", env }).status === 0;
}

const words = process.argv.slice(2);
const versions = words.filter((word) => /^\d\.\d+[a-z]?$/.test(word));
const tests = words.filter((word) => !versions.includes(word) && word !== "upgrade");

install();
build();
const onlyUpgrade = words.includes("upgrade");
const failed = (versions.length > 0 || onlyUpgrade ? versions : VERSIONS).filter(
  (version) => !passesWith(version, tests.length > 0 ? tests : SUITE),
);
if ((onlyUpgrade || words.length === 0) && !upgradePasses()) failed.push("being upgraded");
if (failed.length > 0) {
  say(`tests failed with tmux ${failed.join(" and ")}.`);
  process.exit(1);
}
