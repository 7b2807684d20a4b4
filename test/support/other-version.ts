import { cpSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { VERSION } from "../../src/protocol/version.ts";
import { ROOT, type Sandbox, until } from "./sandbox.ts";

/** Installs the built product in the sandbox as an older release. `upgrade` puts this one in its place. */
export function installOlder(box: Sandbox) {
  const folder = join(box.root, "older");
  const upgrade = () => {
    for (const part of ["bin", "out", "resources/kit", "package.json"])
      cpSync(join(ROOT, part), join(folder, part), { recursive: true });
  };
  upgrade();
  symlinkSync(join(ROOT, "node_modules"), join(folder, "node_modules"));
  for (const name of readdirSync(join(folder, "out/main/chunks"))) {
    const path = join(folder, "out/main/chunks", name);
    writeFileSync(path, readFileSync(path, "utf8").replaceAll(`"${VERSION.release}"`, '"0.0.1"'));
  }

  /** Starts a command that runs until it is signalled, and waits for its first line. */
  async function start(args: string[], env = {}) {
    const child = box.spawn(process.execPath, [join(folder, "bin/moorage.js"), ...args], env);
    let line = "";
    child.stdout.on("data", (text) => {
      line += text;
    });
    await until(() => line.endsWith("\n"));
    return { pid: child.pid, link: /http:\S+/.exec(line)?.[0] };
  }
  return { folder, start, upgrade };
}
