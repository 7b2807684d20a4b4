import { setTimeout as delay } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { MB, type Sandbox } from "../../test/support/sandbox.ts";
import { figure, median, percentile, target } from "../measure.ts";
import { ourProcesses, pssBytes, sumOf } from "../processes.ts";
import { type App, type Desk, probe } from "./desk.ts";

const FLOOR = fileURLToPath(new URL("floor/main.cjs", import.meta.url));
const FRAME_MS = 1000 / 60;
const ROUNDS = 3;
const KEYS_A_ROUND = 100;
const LINE = `${"the quick brown fox jumps over the lazy dog ".repeat(2).slice(0, 79)}\n`;

type Pair = Record<"floor" | "moorage", App>;

const focus = ({ page }: App, terminal: number) =>
  page.locator(".xterm-helper-textarea").nth(terminal).focus();

async function timeKey(app: App, key: string, ending: string): Promise<number> {
  await probe(app, "expect", ending);
  await app.page.keyboard.press(key);
  return probe(app, "result");
}

export async function echoes(app: App): Promise<number[]> {
  await focus(app, 0);
  const times: number[] = [];
  for (let count = 0; count < KEYS_A_ROUND; count++) {
    // Spread over a frame, so that the keys meet the display at every phase.
    await delay(30 + ((count * 7) % 17));
    times.push(await (count % 2 === 0 ? timeKey(app, "x", "x") : timeKey(app, "Backspace", "$")));
  }
  return times;
}

export async function duringFlood<Result>(app: App, measure: (app: App) => Promise<Result>): Promise<Result> {
  const flooded = app.page.locator(".xterm-rows").nth(1);
  await focus(app, 1);
  await app.page.keyboard.type("yes\n");
  await flooded.filter({ hasNotText: "$" }).waitFor();
  const result = await measure(app);
  await focus(app, 1);
  await app.page.keyboard.press("Control+c");
  await flooded.filter({ hasText: "$" }).waitFor();
  return result;
}

async function catLargeFile(app: App): Promise<number[]> {
  await focus(app, 0);
  await app.page.keyboard.type("cat large");
  const ms = await timeKey(app, "Enter", "end$");
  await app.page.keyboard.type("clear\n");
  await app.page.locator(".xterm-rows").first().filter({ hasNotText: "end" }).waitFor();
  return [ms];
}

/** The two take turns, each with its window in front, so that a busy moment hits both alike. */
export async function inTurns(pair: Pair, measure: (app: App) => Promise<number[]>) {
  const times = { floor: [], moorage: [] };
  for (let round = 0; round < ROUNDS; round++) {
    for (const [name, app] of Object.entries(pair)) {
      await app.electron.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].moveTop());
      times[name].push(...(await measure(app)));
    }
  }
  return times;
}

export function reportEcho(
  name: string,
  { floor, moorage }: Record<keyof Pair, number[]>,
  frames: number,
): void {
  for (const [label, fraction] of [
    ["median", 0.5],
    ["99th percentile", 0.99],
  ] as const) {
    const least = percentile(floor, fraction);
    figure(`${name}, the floor: ${label}`, least, "ms");
    target(`${name}: ${label}`, percentile(moorage, fraction), least + frames * FRAME_MS, "ms");
  }
}

/** `host` is where the sessions run. */
export async function launchPair(desk: Desk, profile: Sandbox, host = profile): Promise<Pair> {
  const moorage = await desk.launch(profile);
  const [name] = await host.sessionNames();
  profile.env.FLOOR_COLUMNS = await host.format(name, "#{pane_width}");
  profile.env.FLOOR_ROWS = await host.format(name, "#{pane_height}");
  return { floor: await desk.launch(profile, FLOOR), moorage };
}

export async function besideTheFloor(desk: Desk): Promise<void> {
  const profile = await desk.profile(2);
  profile.write("home/large", `${LINE.repeat((50 * MB) / LINE.length)}end\n`);
  const pair = await launchPair(desk, profile);
  const { moorage } = pair;

  reportEcho("key to painted echo", await inTurns(pair, echoes), 1);
  reportEcho("the same beside yes", await inTurns(pair, (app) => duringFlood(app, echoes)), 2);

  const cat = await inTurns(pair, catLargeFile);
  figure("cat of 50 MB, the floor", median(cat.floor) / 1000, "s");
  target("cat of 50 MB", median(cat.moorage) / 1000, median(cat.floor) / 1000, "s");

  await duringFlood(moorage, async () => {
    for (const seconds of [10, 40]) {
      await delay(seconds === 10 ? 10_000 : 30_000);
      const bytes = sumOf(await ourProcesses(moorage, profile), pssBytes);
      figure(`memory of all our processes after ${seconds} s of yes`, bytes / MB, "MB");
    }
  });
}
