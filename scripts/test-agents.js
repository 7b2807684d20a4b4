// Runs test/agents against the real agent CLIs, with a mock model and no network.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { fromCondaForge } from "./conda.js";
import { build, install, ROOT, runOrExit, say } from "./prepare.js";

const AGENTS = ["claude", "codex", "gemini", "opencode", "copilot", "qwen", "pi"];
const INSTALLER = join(ROOT, "test/rig/install");
const OFFLINE = join(ROOT, "test/rig/offline");

const cache = resolve(process.env.MOORAGE_AGENT_CACHE || join(homedir(), ".cache/agent-rig"));

const isMatrix = process.argv.includes("--matrix");
const words = process.argv.slice(2).filter((word) => word !== "--matrix");
const firstOption = words.findIndex((word) => word.startsWith("-"));
const chosen = firstOption < 0 ? words : words.slice(0, firstOption);
const vitestOptions = words.slice(chosen.length);

if (chosen.some((name) => !AGENTS.includes(name))) {
  say(`usage: npm run test:agents -- [${AGENTS.join(" ")}] [options for vitest]`);
  process.exit(2);
}
if (spawnSync(OFFLINE, ["true"], { stdio: "inherit" }).status !== 0) {
  say("the real agents run only in namespaces of their own, and none could be made. See test/rig/README.md.");
  process.exit(1);
}

/** The rig's installer holds the pinned versions, so a change in it means another install. */
function installAgents() {
  const stampFile = join(cache, ".installed-by");
  const stamp = readFileSync(INSTALLER, "utf8");
  if (existsSync(stampFile) && readFileSync(stampFile, "utf8") === stamp) return;
  say(`installing the agent CLIs (1.7 GB) in ${cache}.`);
  runOrExit(INSTALLER, [cache]);
  writeFileSync(stampFile, stamp);
}

install();
build();
installAgents();
runOrExit(OFFLINE, [
  "env",
  // Qwen Code and Pi need a newer Node than Moorage does.
  `MOORAGE_AGENT_NODE=${fromCondaForge("node", "nodejs=24")}`,
  `MOORAGE_STARSHIP=${fromCondaForge("starship", "starship=1.24.2")}`,
  `MOORAGE_AGENT_CACHE=${cache}`,
  `MOORAGE_TEST_AGENTS=${(chosen.length > 0 ? chosen : AGENTS).join(" ")}`,
  `CI=${process.env.CI ?? ""}`,
  ...(isMatrix ? ["MOORAGE_TEST_MATRIX=1"] : []),
  ...(process.env.NO_COLOR ? ["NO_COLOR=1"] : []),
  ...["node", "node_modules/vitest/vitest.mjs", "run", "--config", "test/agents/vitest.config.ts"],
  ...(isMatrix ? ["test/agents/matrix.test.ts"] : []),
  ...vitestOptions,
]);
