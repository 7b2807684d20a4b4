import { build, install, runOrExit } from "./prepare.js";

install();
build();
runOrExit("npx", ["tsx", "bench/index.ts", ...process.argv.slice(2)]);
