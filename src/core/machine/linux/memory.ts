import type { Memory } from "../../../protocol/memory.ts";
import { type ReadOrEmpty, withinCgroup } from "./cgroup.ts";
import { parseMeminfo, parseStrain } from "./parse.ts";

export const CGROUP_ROOT = "/sys/fs/cgroup";
export const MEMORY_FILES = ["meminfo", "pressure/memory", "sys/kernel/pty/nr", "sys/kernel/pty/max"];

export async function readLinuxMemory(procRoot: string, read: ReadOrEmpty): Promise<Memory> {
  const [meminfo = "", pressure = "", ptysUsed = "", ptyLimit = ""] = await Promise.all(
    MEMORY_FILES.map((file) => read(`${procRoot}/${file}`)),
  );
  const memory = { ...parseMeminfo(meminfo), ...parseStrain(pressure, ptysUsed, ptyLimit) };
  return withinCgroup(memory, procRoot, CGROUP_ROOT, read);
}
