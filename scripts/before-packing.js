// npm's `prepare`, which it also runs for an install from a git URL.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { build, ROOT, say } from "./prepare.js";

// For a global install npm fetches none of the tools that a build needs, and would link its own temporary clone.
if (process.env.npm_config_global === "true" && !existsSync(join(ROOT, "node_modules"))) {
  say(
    'npm cannot build during a global install. Pack first: npm install --global "./$(npm pack --silent URL)"',
  );
  process.exit(1);
}
build();
