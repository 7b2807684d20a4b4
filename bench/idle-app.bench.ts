import { setTimeout as delay } from "node:timers/promises";
import type { Sandbox } from "../test/support/sandbox.ts";
import { openDesk } from "./canvas/desk.ts";
import { cpuMs, figure, target } from "./measure.ts";
import { ourProcesses, sumOf } from "./processes.ts";

const SETTLE_MS = 30_000;
const MINUTE = 60_000;
/** The watch's longest rest, and the time from one saving of the screens to the next. */
const IDLE_MS = 5 * MINUTE;

export default async function (box: Sandbox) {
  const desk = await openDesk(box);
  const profile = await desk.profile(40);
  const app = await desk.launch(profile);
  await app.page.locator(".xterm-helper-textarea").first().focus();
  await delay(SETTLE_MS);

  const groups = [await ourProcesses(app, profile), [app.electron.process().pid]];
  const before = groups.map((pids) => sumOf(pids, cpuMs));
  const sharesOf = (ms: number) =>
    groups.map((pids, index) => (100 * (sumOf(pids, cpuMs) - before[index])) / ms);
  await delay(MINUTE);
  const [early] = sharesOf(MINUTE);
  await delay(IDLE_MS - MINUTE);
  const [all, main] = sharesOf(IDLE_MS);
  target("idle CPU of all our processes, with 40 terminals", all, 0.5, "%");
  figure("of which the main process, with the supervisor and what it runs", main, "%");
  figure("all of them in the first of those minutes, while the watch backs off", early, "%");
  await desk.clear();
}
