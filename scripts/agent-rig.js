import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { fromCondaForge } from "./conda.js";
import { ROOT, runOrExit, say } from "./prepare.js";

export const AGENTS = ["claude", "codex", "gemini", "opencode", "copilot", "qwen", "pi"];

const INSTALLER = join(ROOT, "test/rig/install");
const OFFLINE = join(ROOT, "test/rig/offline");
const PASSED_ON = ["NO_COLOR", "ELECTRON_OVERRIDE_DIST_PATH"];

const cache = resolve(process.env.MOORAGE_AGENT_CACHE || join(homedir(), ".cache/agent-rig"));

/** The rig's installer holds the pinned versions, so a change in it means another install. */
function installAgents() {
  const stampFile = join(cache, ".installed-by");
  const stamp = readFileSync(INSTALLER, "utf8");
  if (existsSync(stampFile) && readFileSync(stampFile, "utf8") === stamp) return;
  say(`installing the agent CLIs (1.7 GB) in ${cache}.`);
  runOrExit(INSTALLER, [cache]);
  writeFileSync(stampFile, stamp);
}

/** Runs a command that uses those real agents, with no network. It may begin with assignments of variables. */
export function runInRig(agents, command) {
  if (spawnSync(OFFLINE, ["true"], { stdio: "inherit" }).status !== 0) {
    say(
      "the real agents run only in namespaces of their own, and none could be made. See test/rig/README.md.",
    );
    process.exit(1);
  }
  installAgents();
  runOrExit(OFFLINE, [
    "env",
    // Qwen Code and Pi need a newer Node than Moorage does.
    `MOORAGE_AGENT_NODE=${fromCondaForge("node", "nodejs=24")}`,
    `MOORAGE_STARSHIP=${fromCondaForge("starship", "starship=1.24.2")}`,
    `MOORAGE_AGENT_CACHE=${cache}`,
    `MOORAGE_TEST_AGENTS=${agents.join(" ")}`,
    `CI=${process.env.CI ?? ""}`,
    ...PASSED_ON.flatMap((name) => (process.env[name] ? `${name}=${process.env[name]}` : [])),
    ...command,
  ]);
}
