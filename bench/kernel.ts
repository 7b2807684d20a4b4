import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";

const PAGE_BYTES = Number(execFileSync("getconf", ["PAGESIZE"], { encoding: "utf8" }));

/** Pages that were just freed wait in per-CPU lists, which MemAvailable leaves out. */
export function availableBytes(): number {
  const kilobytes = Number(/MemAvailable:\s+(\d+)/.exec(readFileSync("/proc/meminfo", "utf8"))[1]);
  const waiting = [...readFileSync("/proc/zoneinfo", "utf8").matchAll(/^\s+count:\s+(\d+)/gm)];
  return kilobytes * 1024 + PAGE_BYTES * waiting.reduce((sum, [, pages]) => sum + Number(pages), 0);
}
