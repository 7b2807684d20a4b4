import { execFile } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { ROOT, type Sandbox } from "../support/sandbox.ts";

/**
 * Runs `npm run dist`. The AppImage's tools would be downloaded, so they are stood in for: the image is left as
 * the folder that its runtime would mount.
 */
export async function makePackages(box: Sandbox) {
  const appDir = join(box.root, "mounted");
  const tools = join(box.root, "tools");
  const keepFolder = `#!/bin/sh\ncp -a "$1" '${appDir}' && echo image >"$2"\n`;
  box.write(`tools/linux-${process.arch}/mksquashfs`, keepFolder, 0o755);
  for (const file of [
    `linux-${process.arch}/desktop-file-validate`,
    `runtime-${process.arch}`,
    "lib/x64/none",
  ])
    box.write(`tools/${file}`, "");

  const dist = join(box.root, "dist");
  const options = ["--linux", "AppImage", `-c.directories.output=${dist}`];
  // Where it sees VITEST, electron-builder links the files that it copies for a user.
  const env = { ...process.env, APPIMAGE_TOOLS_PATH: tools, VITEST: undefined };
  await promisify(execFile)("npm", ["run", "dist", "--", ...options], { cwd: ROOT, env });
  const made = (ending: string) =>
    readdirSync(dist).flatMap((name) => (name.endsWith(ending) ? join(dist, name) : []))[0];
  return { appDir, folder: made("-unpacked"), deb: made(".deb") };
}

export type Packages = Awaited<ReturnType<typeof makePackages>>;
