import { once } from "node:events";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { supervise } from "../../test/support/client.ts";
import { MB, type Sandbox } from "../../test/support/sandbox.ts";
import { figure, target, timed } from "../measure.ts";
import { RARE } from "./corpus.ts";

/** V8 collects a few times after a thread has gone quiet. */
const SETTLING_MS = 30_000;
const IDLE_MS = 30_000;

const statusBytes = (pid: number, name: string) =>
  1024 * Number(new RegExp(`^${name}:\\s+(\\d+)`, "m").exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1]);

/** Of the thread that has built the index, which is the one that has worked most. */
export async function idleCpuMs(pid: number): Promise<number> {
  const threadMs = (thread: string) =>
    Number(readFileSync(`/proc/${pid}/task/${thread}/schedstat`, "utf8").split(" ")[0]) / 1e6;
  const [thread] = readdirSync(`/proc/${pid}/task`).sort((a, b) => threadMs(b) - threadMs(a));
  await delay(SETTLING_MS);
  const before = threadMs(thread);
  await delay(IDLE_MS);
  return threadMs(thread) - before;
}

/** The memory of a supervisor in a home that has no stores. */
export async function bytesWithoutStores(box: Sandbox): Promise<number> {
  const { child } = await supervise(box);
  await delay(SETTLING_MS);
  const bytes = statusBytes(child.pid, "VmRSS");
  child.kill();
  await once(child, "exit");
  return bytes;
}

/** Starts a supervisor, and has it build the whole index. The kernel keeps the peak of its memory. */
export async function buildIndex(box: Sandbox, bareBytes: number) {
  const window = await supervise(box);
  const ms = await timed(async () => {
    const { complete, warnings } = await window.call("conversation.search", { text: RARE.word, limit: 50 });
    if (!complete) throw new Error(`The index is incomplete: ${warnings}`);
  });
  figure("building the index", ms / 1000, "s");
  figure("its file", statSync(join(box.profile, "search.db")).size / MB, "MB");
  target(
    "memory that indexing adds, at its peak",
    (statusBytes(window.child.pid, "VmHWM") - bareBytes) / MB,
    100,
    "MB",
  );
  figure(
    "memory that the index holds afterwards",
    (statusBytes(window.child.pid, "VmRSS") - bareBytes) / MB,
    "MB",
  );
  return window;
}
