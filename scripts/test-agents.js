// Runs test/agents against the real agent CLIs, with a mock model and no network.
import { AGENTS, runInRig } from "./agent-rig.js";
import { build, install, say } from "./prepare.js";

/** These take too long to run with the rest. */
const long = ["matrix", "drill", "outside", "screenshots"].find((name) => process.argv.includes(`--${name}`));
const words = process.argv.slice(2).filter((word) => word !== `--${long}`);
const firstOption = words.findIndex((word) => word.startsWith("-"));
const chosen = firstOption < 0 ? words : words.slice(0, firstOption);
const vitestOptions = words.slice(chosen.length);

if (chosen.some((name) => !AGENTS.includes(name))) {
  say(`usage: npm run test:agents -- [${AGENTS.join(" ")}] [options for vitest]`);
  process.exit(2);
}

install();
build();
runInRig(chosen.length > 0 ? chosen : AGENTS, [
  ...(long ? ["MOORAGE_TEST_LONG=1"] : []),
  ...["node", "node_modules/vitest/vitest.mjs", "run", "--config", "test/agents/vitest.config.ts"],
  ...(long ? [`test/agents/${long}.test.ts`] : []),
  ...vitestOptions,
]);
