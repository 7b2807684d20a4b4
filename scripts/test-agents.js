// Runs test/agents against the real agent CLIs, with a mock model and no network.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { build, install, ROOT, runOrExit, say } from "./prepare.js";

const AGENTS = ["claude", "codex", "gemini", "opencode"];

const rig = resolve(process.env.MOORAGE_AGENT_RIG || join(ROOT, "../shared/agent-rig"));
const cache = resolve(process.env.MOORAGE_AGENT_CACHE || join(homedir(), ".cache/agent-rig"));

const words = process.argv.slice(2);
const firstOption = words.findIndex((word) => word.startsWith("-"));
const chosen = firstOption < 0 ? words : words.slice(0, firstOption);
const vitestOptions = words.slice(chosen.length);

if (chosen.some((name) => !AGENTS.includes(name))) {
  say(`usage: npm run test:agents -- [${AGENTS.join(" ")}] [options for vitest]`);
  process.exit(2);
}
if (!existsSync(join(rig, "offline"))) {
  say(`there is no agent rig in ${rig}. Set MOORAGE_AGENT_RIG to its folder.`);
  process.exit(1);
}

/** The rig's installer holds the pinned versions, so a change in it means another install. */
function installAgents() {
  const installer = join(rig, "install");
  const stampFile = join(cache, ".installed-by");
  const stamp = readFileSync(installer, "utf8");
  if (existsSync(stampFile) && readFileSync(stampFile, "utf8") === stamp) return;
  say(`installing the agent CLIs (1.2 GB) in ${cache}.`);
  runOrExit(installer, [cache]);
  writeFileSync(stampFile, stamp);
}

install();
build();
installAgents();
runOrExit(join(rig, "offline"), [
  "env",
  `MOORAGE_AGENT_RIG=${rig}`,
  `MOORAGE_AGENT_CACHE=${cache}`,
  `MOORAGE_TEST_AGENTS=${(chosen.length > 0 ? chosen : AGENTS).join(" ")}`,
  `CI=${process.env.CI ?? ""}`,
  ...["node", "node_modules/vitest/vitest.mjs", "run", "--config", "test/agents/vitest.config.ts"],
  ...vitestOptions,
]);
