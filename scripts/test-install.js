// Installs and packages Moorage as its users get it, and runs test/install against the results.
import { delimiter } from "node:path";
import { fromCondaForge } from "./conda.js";
import { build, install, obtainElectron, runOrExit } from "./prepare.js";

const nodes = ["20", "24"].map((major) =>
  process.versions.node.startsWith(`${major}.`)
    ? process.execPath
    : fromCondaForge("node", `nodejs=${major}`),
);
process.env.MOORAGE_TEST_NODES = nodes.join(delimiter);

install();
build();
obtainElectron();
runOrExit("npx", ["vitest", "run", "--config", "test/install/vitest.config.ts", ...process.argv.slice(2)]);
