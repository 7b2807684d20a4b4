import { readdirSync } from "node:fs";
import { isRunning, type Sandbox, until } from "../test/support/sandbox.ts";

const allPids = () => readdirSync("/proc").map(Number).filter(Boolean);

export const processCount = () => allPids().length;

/** Sleepers outside any session, until the machine has that many processes. */
export async function fillTo(box: Sandbox, total: number): Promise<void> {
  // The benchmark before this one leaves zombies, which are about to go.
  const count = total - allPids().filter(isRunning).length;
  await box.run("sh", ["-c", `for i in $(seq ${count}); do sleep 3600 </dev/null >/dev/null 2>&1 & done`]);
}

/** Sessions of four processes each: a shell, a program that holds the memory, and two small helpers. */
export async function addSessions(
  box: Sandbox,
  from: number,
  to: number,
  megabytes: number,
  socket = "node-terminal",
) {
  const hog = box.hog(megabytes);
  for (let index = from; index < to; index++)
    await box.orphan(`nt-${index}`, `sleep 3600 & sleep 3600 & ${hog}; :`, socket);
  for (let index = from; index < to; index++)
    await until(async () => (await box.screen(`nt-${index}`, socket)).includes("holding"));
}

/** What a simpler tool would run. It gives parents and RSS, and neither true memory nor strays. */
export const BASELINE = "ps -eo pid,ppid,rss; tmux -L node-terminal list-panes -a";

/** Nodes with idle shells, in the home folder. */
export async function addNodes(box: Sandbox, call, count: number, command?: string[]): Promise<string[]> {
  const names: string[] = [];
  while (names.length < count) {
    names.push((await call("node.create", { place: { machine: "local", folder: box.home }, command })).name);
  }
  return names;
}
