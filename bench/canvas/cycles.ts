import { setTimeout as delay } from "node:timers/promises";
import { figure, target } from "../measure.ts";
import { descriptorsOf, isPty, tmuxServerOf } from "../processes.ts";
import { type Desk, probe } from "./desk.ts";
import { heapsOf } from "./heaps.ts";

const CYCLES = 1000;
const WARM_UP = 100;
/** Two readings of a heap are never equal. */
const HEAP_NOISE_BYTES_A_CYCLE = 1024;

export async function attachCycles(desk: Desk): Promise<void> {
  const profile = await desk.profile(1);
  const app = await desk.launch(profile);
  const holders = [app.electron.process().pid, await tmuxServerOf(profile)];

  async function heldAfter(cycles: number) {
    await probe(app, "cycle", cycles);
    await delay(3000);
    // Chromium opens a database of its own there, minutes after it has started.
    const descriptors = holders.flatMap(descriptorsOf).filter((file) => !file.includes("/SharedStorage"));
    return {
      descriptors: descriptors.length,
      ptys: descriptors.filter(isPty).length,
      ...(await heapsOf(app, profile)),
    };
  }
  const before = await heldAfter(WARM_UP);
  const after = await heldAfter(CYCLES);

  for (const name of ["ptys", "descriptors"] as const)
    target(`${name} gained in ${CYCLES} cycles of attach and detach`, after[name] - before[name], 0, "");
  for (const name of ["supervisor", "window"] as const) {
    const gained = (part: "code" | "data") => (after[name][part] - before[name][part]) / CYCLES;
    figure(`compiled code that the ${name}'s heap gained, for each cycle`, gained("code"), "B");
    target(`all else that the ${name}'s heap gained`, gained("data"), HEAP_NOISE_BYTES_A_CYCLE, "B");
  }
}
