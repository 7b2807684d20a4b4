// Tries logout, running out of memory and the daemon's service against a real systemd, on a machine to spare.
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { fromCondaForge } from "./conda.js";
import { build, install, ROOT, runOrExit, say } from "./prepare.js";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { checkout: { type: "string", default: ROOT }, only: { type: "string" } },
});
const [config, host] = positionals;
if (!config || !host) {
  say("usage: npm run test:systemd -- SSH_CONFIG HOST [--checkout FOLDER] [--only PATTERN]");
  say("HOST logs in as root on a throwaway x86-64 machine that has systemd, tmux, openssl and this Node.");
  process.exit(2);
}

install();
build();
Object.assign(process.env, {
  MOORAGE_TEST_SSH_CONFIG: resolve(config),
  MOORAGE_TEST_HOST: host,
  MOORAGE_TEST_CHECKOUT: resolve(values.checkout),
  // Unlike Debian's, this one is not built for systemd, and gives a pane no scope.
  MOORAGE_TEST_PLAIN_TMUX: resolve(fromCondaForge("tmux", "tmux=3.5a"), "../.."),
});
const only = values.only ? ["-t", values.only] : [];
runOrExit("npx", ["vitest", "run", "--config", "test/systemd/vitest.config.ts", ...only]);
