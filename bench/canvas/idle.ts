import { setTimeout as delay } from "node:timers/promises";
import { cpuMs, figure, target } from "../measure.ts";
import { ourProcesses, sumOf } from "../processes.ts";
import type { Desk } from "./desk.ts";

const SETTLE_MS = 30_000;
const IDLE_MS = 60_000;

export async function idleCpu(desk: Desk): Promise<void> {
  const profile = await desk.profile(40);
  const app = await desk.launch(profile);
  await app.page.locator(".xterm-helper-textarea").first().focus();
  await delay(SETTLE_MS);

  const groups = [await ourProcesses(app, profile), [app.electron.process().pid]];
  const before = groups.map((pids) => sumOf(pids, cpuMs));
  await delay(IDLE_MS);
  const [all, main] = groups.map((pids, index) => (100 * (sumOf(pids, cpuMs) - before[index])) / IDLE_MS);
  target("idle CPU of all our processes, with 40 terminals", all, 0.5, "%");
  figure("of which the main process, with the supervisor and what it runs", main, "%");
}
