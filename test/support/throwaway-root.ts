import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import type { Sandbox } from "./sandbox.ts";

const USER = 65534;

const OVERLAY = `mount -t tmpfs tmpfs "$0" && cd "$0" && mkdir -m 755 upper work root &&
  mount -t overlay -o lowerdir=/,upperdir=upper,workdir=work overlay root`;

export const NEEDS_ROOT = "a throwaway root needs Linux, root, and overlay mounts";
export const mayMakeRoot = spawnSync("unshare", ["-m", "sh", "-c", OVERLAY, "/tmp"]).status === 0;

/**
 * A copy of this system that forgets every change outside `/tmp`, with the sandbox given to an ordinary user.
 * Linux denies user namespaces inside a chroot, so to Chromium it is like Ubuntu 24.04.
 * `mounts` names folders to show there, read-only, by their new paths.
 */
export async function throwawayRoot(box: Sandbox, mounts: Record<string, string> = {}) {
  await box.run("chown", ["-R", `${USER}:${USER}`, box.root]);
  const folder = join(box.root, "system");
  mkdirSync(folder);
  const script = `${OVERLAY} || exit
    for shared in /proc /sys /dev /tmp; do mount --rbind $shared root$shared || exit; done
    while [ $# -gt 0 ]; do mkdir -p "root$1" && mount --bind -o ro "$2" "root$1" || exit; shift 2; done
    echo mounted && exec cat`;
  const holder = box.spawn("unshare", ["-m", "sh", "-c", script, folder, ...Object.entries(mounts).flat()]);
  const [said] = await Promise.race([once(holder.stdout, "data"), once(holder.stderr, "data")]);
  if (`${said}` !== "mounted\n") throw new Error(`${said}`);

  const enter = ["-m", "-t", `${holder.pid}`, "chroot", `${folder}/root`, "env", "-C", box.home];
  const asUser = [...enter, "setpriv", `--reuid=${USER}`, `--regid=${USER}`, "--clear-groups"];
  return {
    asRoot: (...argv: string[]) => box.run("nsenter", [...enter, ...argv]),
    asUser: (...argv: string[]) => box.run("nsenter", [...asUser, ...argv]),
    spawnAsUser: (argv: string[], env = {}) => box.spawn("nsenter", [...asUser, ...argv], env),
  };
}
