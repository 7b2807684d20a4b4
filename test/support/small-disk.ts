import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { expect } from "vitest";
import { MB, type Sandbox } from "./sandbox.ts";

/** It needs Linux and the right to `unshare -m`, as root has. */
export const mayMount = spawnSync("unshare", ["-m", "mount", "-t", "tmpfs", "tmpfs", "/tmp"]).status === 0;

/** Mounts a small disk on a new folder. Only a program that is run through `nsenter` with `inside` sees it. */
export async function smallDisk(box: Sandbox, folder: string, bytes = 4 * MB) {
  mkdirSync(folder);
  const mount = `mount -t tmpfs -o size=${bytes},mode=700 tmpfs "$0" && echo mounted && exec cat`;
  const holder = box.spawn("unshare", ["-m", "sh", "-c", mount, folder]);
  await once(holder.stdout, "data");
  const outside = (name: string) => `/proc/${holder.pid}/root${folder}/${name}`;
  const filler = outside("filler");
  return {
    inside: ["-m", "-t", String(holder.pid), `--wd=${box.home}`],
    /** The path by which any other program reaches a file on it. */
    outside,
    fill: () => expect(() => writeFileSync(filler, Buffer.alloc(bytes))).toThrow("ENOSPC"),
    makeRoom: () => rmSync(filler),
  };
}
