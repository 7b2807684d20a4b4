import { execFileSync } from "node:child_process";
import { relative } from "node:path";

export const CONFIG = process.env.MOORAGE_TEST_SSH_CONFIG;
export const HOST = process.env.MOORAGE_TEST_HOST;
export const CHECKOUT = process.env.MOORAGE_TEST_CHECKOUT;
export const THERE = "/opt/moorage-under-test";

/** What SQLite's and node-pty's builds leave behind is many times the size of what runs. */
const UNNEEDED = ["deps", "obj", "obj.target", "*.a", "win32-*", "darwin-*", "third_party", "*.map"];

function copy(folder: string, paths: string[], target: string): void {
  const archive = execFileSync(
    "tar",
    ["-C", folder, "-c", ...UNNEEDED.map((name) => `--exclude=${name}`), ...paths],
    { maxBuffer: 2 ** 30 },
  );
  const unpack = `rm -rf ${target} && mkdir -p ${target} && tar -C ${target} -x && chmod -R a+rX ${target}`;
  execFileSync("ssh", ["-F", CONFIG, HOST, unpack], { input: archive });
}

export default function copyProduct(): void {
  const packages = execFileSync("npm", ["ls", "--omit=dev", "--all", "--parseable"], { cwd: CHECKOUT })
    .toString()
    .split("\n")
    .filter((path) => path.includes("node_modules"))
    .map((path) => relative(CHECKOUT, path));
  copy(CHECKOUT, ["bin", "out/main", "resources/kit", "package.json", ...packages], THERE);
  copy(process.env.MOORAGE_TEST_PLAIN_TMUX, ["bin/tmux", "lib"], `${THERE}/plain-tmux`);
}
