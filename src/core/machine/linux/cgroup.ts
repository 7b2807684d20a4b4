import { readFile } from "node:fs/promises";
import { posix } from "node:path";
import type { Memory } from "../../../protocol/memory.ts";

export const CGROUP_FILES = {
  v1: { mount: "/memory", limit: "memory.limit_in_bytes", usage: "memory.usage_in_bytes" },
  v2: { mount: "", limit: "memory.max", usage: "memory.current" },
};

export type CgroupLevel = { limit: string; usage: string; stat: string };

/** A cgroup's limit becomes the total where it is the lower one. Its page cache counts as available. */
export function applyCgroup(memory: Memory, { limit, usage, stat }: CgroupLevel): Memory {
  const totalBytes = Number.parseInt(limit, 10);
  if (!(totalBytes > 0 && totalBytes < memory.totalBytes)) return memory;

  const usedBytes = Number.parseInt(usage, 10);
  if (!(usedBytes >= 0)) throw new Error("The container's memory use could not be read.");
  const counter = (name: string) => new RegExp(`^${name} (\\d+)$`, "m").exec(stat)?.[1];
  const cache = (name: string) => Number(counter(`total_${name}`) ?? counter(name) ?? 0);
  const free = totalBytes - usedBytes + cache("active_file") + cache("inactive_file");
  const availableBytes = Math.max(0, Math.min(free, totalBytes, memory.availableBytes));
  return { ...memory, totalBytes, availableBytes, limited: true };
}

/** Gives an empty text for a file that cannot be read. */
export type ReadOrEmpty = (path: string) => Promise<string>;

export const readLocally: ReadOrEmpty = (path) => readFile(path, "utf8").catch(() => "");

/** Any ancestor may hold the limit, and inside a container only the top of the path is mounted. */
export async function withinCgroup(
  machineMemory: Memory,
  procRoot: string,
  cgroupRoot: string,
  readOrEmpty = readLocally,
): Promise<Memory> {
  const membership = await readOrEmpty(`${procRoot}/self/cgroup`);
  const v1Path = /^\d+:(?:\w+,)*memory(?:,\w+)*:(.*)$/m.exec(membership)?.[1];
  const files = v1Path ? CGROUP_FILES.v1 : CGROUP_FILES.v2;
  const path = v1Path ?? /^0::(.*)$/m.exec(membership)?.[1] ?? "/";

  let memory = machineMemory;
  let folder = cgroupRoot + files.mount;
  for (const part of ["", ...path.split("/").filter(Boolean)]) {
    folder = posix.join(folder, part);
    const limit = await readOrEmpty(`${folder}/${files.limit}`);
    if (!(Number(limit || Number.NaN) < memory.totalBytes)) continue;
    const [usage, stat] = await Promise.all([
      readOrEmpty(`${folder}/${files.usage}`),
      readOrEmpty(`${folder}/memory.stat`),
    ]);
    memory = applyCgroup(memory, { limit, usage, stat });
  }
  return memory;
}
