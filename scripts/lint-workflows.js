import { fromCondaForge } from "./conda.js";
import { runOrExit } from "./prepare.js";

runOrExit(fromCondaForge("actionlint", "actionlint"), [".github/workflows/ci.yml"]);
