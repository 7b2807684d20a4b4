import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import { basename } from "node:path";
import type { Sandbox } from "../test/support/sandbox.ts";
import type { App } from "./canvas/desk.ts";

const childrenOf = (pid: number): number[] =>
  readdirSync(`/proc/${pid}/task`).flatMap((task) =>
    orElse(
      [],
      () => readFileSync(`/proc/${pid}/task/${task}/children`, "utf8").match(/\d+/g)?.map(Number) ?? [],
    ),
  );

/** A helper may end between being listed and being read. */
function orElse<Value>(gone: Value, read: () => Value): Value {
  try {
    return read();
  } catch {
    return gone;
  }
}

export const treeOf = (pid: number): number[] => [pid, ...orElse([], () => childrenOf(pid)).flatMap(treeOf)];

export const tmuxServerOf = async (profile: Sandbox): Promise<number> =>
  Number((await profile.tmux("node-terminal", "display-message", "-p", "#{pid}")).stdout);

/** Electron's processes, the attach clients and the tmux server: everything but what runs in the terminals. */
export const ourProcesses = async ({ electron }: App, profile: Sandbox): Promise<number[]> => [
  ...treeOf(electron.process().pid),
  await tmuxServerOf(profile),
];

export const sumOf = (pids: number[], read: (pid: number) => number): number =>
  pids.reduce((sum, pid) => sum + orElse(0, () => read(pid)), 0);

export const pssBytes = (pid: number): number =>
  1024 * Number(/^Pss:\s+(\d+)/m.exec(readFileSync(`/proc/${pid}/smaps_rollup`, "utf8"))[1]);

export const descriptorsOf = (pid: number): string[] =>
  readdirSync(`/proc/${pid}/fd`).flatMap((fd) => orElse([], () => [readlinkSync(`/proc/${pid}/fd/${fd}`)]));

export const isPty = (descriptor: string): boolean =>
  basename(descriptor) === "ptmx" || descriptor.startsWith("/dev/pts/");
