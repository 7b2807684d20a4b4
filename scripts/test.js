import { build, install, obtainElectron, runOrExit } from "./prepare.js";

install();
build();
obtainElectron();
runOrExit("npx", ["vitest", "run", ...process.argv.slice(2)]);
