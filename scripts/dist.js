import { build, install, runOrExit } from "./prepare.js";

install();
build();
runOrExit("npx", [
  "electron-builder",
  "--config",
  "electron-builder.config.js",
  "--publish",
  "never",
  ...process.argv.slice(2),
]);
