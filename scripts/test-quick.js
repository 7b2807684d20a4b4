// Runs the tests of logic, and those of the everyday commands on real tmux. None needs a browser or sshd.
import { build, install, runOrExit } from "./prepare.js";

const FOLDERS = ["unit", "renderer", "compatibility"].map((name) => `test/${name}/`);
const COMMANDS = ["new", "ls", "send", "kill"].map((name) => `test/cli/${name}.test.ts`);

install();
// The commands under test are the built ones.
build();
runOrExit("npx", ["vitest", "run", ...FOLDERS, ...COMMANDS, ...process.argv.slice(2)]);
