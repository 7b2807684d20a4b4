import { readdirSync, readFileSync } from "node:fs";
import type { Sandbox } from "../../test/support/sandbox.ts";

const EVERY_MS = 250;
const COUNTERS = /^(?:RssAnon|RssShmem|VmPTE|VmSwap):\s+(\d+)/gm;

export type Reading = { ms: number; bytes: number; panes: number };

function read(pid: string, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, "latin1");
  } catch {
    return "";
  }
}

/**
 * What all that runs in a sandbox's tmux panes holds, by the kernel's counters. A page that two processes share counts
 * twice. A process is a pane's by its descent from the server, and stays so if it is orphaned later.
 */
export function paneReader(box: Sandbox): () => Map<string, number> {
  let paneOf = new Map<string, string | null>();
  return () => {
    const pids = readdirSync("/proc").filter((name) => /^\d+$/.test(name));
    const known = new Map(pids.flatMap((pid) => (paneOf.has(pid) ? [[pid, paneOf.get(pid)] as const] : [])));
    function place(pid: string): string | null {
      if (known.has(pid)) return known.get(pid);
      const parent = /^PPid:\s+(\d+)/m.exec(read(pid, "status"))?.[1] ?? "0";
      const isServer =
        read(parent, "comm").startsWith("tmux: server") && read(parent, "environ").includes(box.root);
      known.set(pid, isServer ? pid : parent === "0" ? null : place(parent));
      return known.get(pid);
    }
    const bytes = new Map<string, number>();
    for (const pid of pids) {
      const pane = place(pid);
      if (!pane) continue;
      const kilobytes = [...read(pid, "status").matchAll(COUNTERS)].reduce(
        (sum, [, each]) => sum + Number(each),
        0,
      );
      bytes.set(pane, (bytes.get(pane) ?? 0) + 1024 * kilobytes);
    }
    paneOf = known;
    return bytes;
  };
}

/** Reads four times a second while `work` is done. */
export async function metered<Result>(box: Sandbox, work: () => Promise<Result>) {
  const [readPanes, began] = [paneReader(box), performance.now()];
  const readings: Reading[] = [];
  const timer = setInterval(() => {
    const panes = [...readPanes().values()];
    const bytes = panes.reduce((sum, each) => sum + each, 0);
    readings.push({ ms: performance.now() - began, bytes, panes: panes.length });
  }, EVERY_MS);
  const result = await work().finally(() => clearInterval(timer));
  return { ...result, readings, ms: performance.now() - began };
}
