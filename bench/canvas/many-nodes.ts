import { setTimeout as delay } from "node:timers/promises";
import { MB, type Sandbox } from "../../test/support/sandbox.ts";
import { figure, median, percentile, target } from "../measure.ts";
import { ourProcesses, pssBytes, sumOf } from "../processes.ts";
import { type App, type Desk, probe } from "./desk.ts";
import { collectGarbage } from "./heaps.ts";

/** A node and its gap, in the grid that new nodes are placed on. */
const COLUMN = 752;
const SETTLE_MS = 3000;

/** The median of each profile's figure. They take turns, each time in an app that was just started. */
async function inTurns(
  desk: Desk,
  profiles: Sandbox[],
  rounds: number,
  measure: (app: App, profile: Sandbox, startMs: number) => number | Promise<number>,
): Promise<number[]> {
  const figures = profiles.map((): number[] => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, profile] of profiles.entries()) {
      const began = performance.now();
      const app = await desk.launch(profile);
      figures[index].push(await measure(app, profile, performance.now() - began));
      await app.electron.close();
    }
  }
  return figures.map(median);
}

async function settledMemory(app: App, profile: Sandbox): Promise<number> {
  await delay(SETTLE_MS);
  await collectGarbage(app);
  return sumOf(await ourProcesses(app, profile), pssBytes);
}

async function scrollIntoView(app: App): Promise<void> {
  const times: number[] = [];
  for (const direction of [1, -1, 1, -1]) {
    for (let column = 0; column < 10; column++) {
      await delay(300);
      times.push(await probe(app, "scrollToNew", direction * COLUMN));
    }
  }
  target("scrolled into view until live, two nodes at a time: median", median(times), 150, "ms");
  figure("the same: 95th percentile", percentile(times, 0.95), "ms");
}

function reportPanning(where: string, [ten, many]: number[]): void {
  figure(`frame time panning 10 nodes ${where}`, ten, "ms");
  figure(`frame time panning 200 nodes ${where}`, many, "ms");
  target(`panning ${where}, 200 nodes against 10`, many / ten, 1.5);
}

export async function manyNodes(desk: Desk): Promise<void> {
  const [one, ten, many] = [await desk.profile(1), await desk.profile(10), await desk.profile(200)];

  const [alone, crowded] = await inTurns(desk, [one, many], 7, (_app, _profile, startMs) => startMs);
  figure("start to the first prompt with 1 node", alone, "ms");
  figure("start to the first prompt with 200 nodes", crowded, "ms");
  target("start, 200 nodes against 1", crowded / alone, 1.3);

  // Both have the same four nodes in view.
  const [less, more] = await inTurns(desk, [ten, many], 3, settledMemory);
  figure("memory of all our processes with 10 nodes", less / MB, "MB");
  target("memory for each further node, out of view", (more - less) / 190 / MB, 0.2, "MB");

  await inTurns(desk, [many], 1, (app) => scrollIntoView(app).then(() => 0));

  const pan = (distance: number, step: number) => async (app: App) => {
    await delay(SETTLE_MS);
    return probe(app, "pan", distance, step, 3);
  };
  reportPanning("at 100%", await inTurns(desk, [ten, many], 3, pan(COLUMN, 16)));

  // Last, and once: the zoom is stored, and the next start would show no terminal.
  const panAll = async (app: App) => {
    await app.page.getByRole("button", { name: "Fit view" }).click();
    return pan(192, 4)(app);
  };
  reportPanning("all in view", await inTurns(desk, [ten, many], 1, panAll));
}
