import { readFileSync } from "node:fs";
import { posix } from "node:path";
import type { Memory } from "../../../protocol/memory.ts";
import { parseMeminfo, parseStall, parseStrain } from "./parse.ts";

/** The texts of one cgroup's files. */
export type CgroupLevel = Partial<
  Record<"limit" | "high" | "usage" | "stat" | "pressure" | "swapLimit" | "swapUsage", string>
>;

export const CGROUP_VERSIONS = {
  v1: {
    mount: "/memory",
    files: { limit: "memory.limit_in_bytes", usage: "memory.usage_in_bytes", stat: "memory.stat" },
  },
  v2: {
    mount: "",
    files: {
      limit: "memory.max",
      high: "memory.high",
      usage: "memory.current",
      stat: "memory.stat",
      pressure: "memory.pressure",
      swapLimit: "memory.swap.max",
      swapUsage: "memory.swap.current",
    },
  },
};

/** What the kernel takes back by itself before it throttles or kills. */
const RECLAIMABLE = ["active_file", "inactive_file", "slab_reclaimable"];

const bytesIn = (text = "") => Number.parseInt(text, 10);

/** Past `memory.high` a group is throttled, so that is its limit as much as `memory.max` is. */
const limitOf = ({ limit, high }: CgroupLevel) =>
  Math.min(...[limit, high].map(bytesIn).filter((bytes) => bytes > 0));

function swapWithin({ swap }: Memory, { swapLimit, swapUsage }: CgroupLevel): Memory["swap"] {
  const [totalBytes, usedBytes] = [bytesIn(swapLimit), bytesIn(swapUsage)];
  return swap && totalBytes >= 0 && totalBytes < swap.totalBytes && usedBytes >= 0
    ? { totalBytes, usedBytes }
    : swap;
}

/** A cgroup's limit becomes the total where it is the lower one. The stalls of what is around it are not its own. */
export function applyCgroup(memory: Memory, level: CgroupLevel): Memory {
  const totalBytes = limitOf(level);
  if (totalBytes >= memory.totalBytes) return memory;

  const usedBytes = bytesIn(level.usage);
  if (!(usedBytes >= 0)) throw new Error("The container's memory use could not be read.");
  const counter = (name: string) => new RegExp(`^${name} (\\d+)$`, "m").exec(level.stat ?? "")?.[1];
  const free = RECLAIMABLE.reduce(
    (bytes, name) => bytes + Number(counter(`total_${name}`) ?? counter(name) ?? 0),
    totalBytes - usedBytes,
  );
  const { stallPercent, ...rest } = memory;
  return {
    ...rest,
    ...parseStall(level.pressure ?? ""),
    totalBytes,
    availableBytes: Math.max(0, Math.min(free, totalBytes, memory.availableBytes)),
    swap: swapWithin(memory, level),
    limited: true,
  };
}

/** Gives an empty text for a file that cannot be read. */
export type ReadOrEmpty = (path: string) => Promise<string>;

/** No disk is behind these files, and a read through the thread pool costs several times as much. */
export async function readLocally(path: string): Promise<string> {
  try {
    return readFileSync(path, "utf8");
  } catch {
    return "";
  }
}

/** Any ancestor may hold the limit, and inside a container only the top of the path is mounted. */
export async function withinCgroup(
  machineMemory: Memory,
  procRoot: string,
  cgroupRoot: string,
  readOrEmpty = readLocally,
): Promise<Memory> {
  const membership = await readOrEmpty(`${procRoot}/self/cgroup`);
  const v1Path = /^\d+:(?:\w+,)*memory(?:,\w+)*:(.*)$/m.exec(membership)?.[1];
  const { mount, files } = v1Path ? CGROUP_VERSIONS.v1 : CGROUP_VERSIONS.v2;
  const path = v1Path ?? /^0::(.*)$/m.exec(membership)?.[1] ?? "/";

  let folder = cgroupRoot + mount;
  const read = async (...wanted: (keyof CgroupLevel)[]): Promise<CgroupLevel> => {
    const named = Object.entries(files).filter(([key]) => wanted.some((each) => each === key));
    return Object.fromEntries(
      await Promise.all(named.map(async ([key, file]) => [key, await readOrEmpty(`${folder}/${file}`)])),
    );
  };

  // The top is the whole machine, or else the container, even one without a limit.
  let memory = { ...machineMemory, ...parseStall((await read("pressure")).pressure ?? "") };
  for (const part of ["", ...path.split("/").filter(Boolean)]) {
    folder = posix.join(folder, part);
    const limits = await read("limit", "high");
    if (limitOf(limits) >= memory.totalBytes) continue;
    const use = await read("usage", "stat", "pressure", "swapLimit", "swapUsage");
    memory = applyCgroup(memory, { ...limits, ...use });
  }
  return memory;
}

export const CGROUP_ROOT = "/sys/fs/cgroup";
export const MEMORY_FILES = ["meminfo", "pressure/memory", "sys/kernel/pty/nr", "sys/kernel/pty/max"];

export async function readLinuxMemory(procRoot: string, read: ReadOrEmpty): Promise<Memory> {
  const [meminfo = "", pressure = "", ptysUsed = "", ptyLimit = ""] = await Promise.all(
    MEMORY_FILES.map((file) => read(`${procRoot}/${file}`)),
  );
  const memory = { ...parseMeminfo(meminfo), ...parseStrain(pressure, ptysUsed, ptyLimit) };
  return withinCgroup(memory, procRoot, CGROUP_ROOT, read);
}
