import { AGENTS, runInRig } from "./agent-rig.js";
import { build, install, runOrExit } from "./prepare.js";

const words = process.argv.slice(2);
const agents = words.filter((word) => AGENTS.includes(word));
// The rig empties the environment.
const options = Object.entries(process.env).filter(([name]) => name.startsWith("MOORAGE_FLEET_"));
const command = [
  "node",
  "--import",
  "tsx",
  "bench/index.ts",
  ...words.filter((word) => !agents.includes(word)),
];

install();
build();
if (words.some((word) => word.startsWith("agents/") || word === "fleet"))
  runInRig(agents.length > 0 ? agents : AGENTS, [...options.map((pair) => pair.join("=")), ...command]);
else runOrExit(command[0], command.slice(1));
