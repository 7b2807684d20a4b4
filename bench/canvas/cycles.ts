import { setTimeout as delay } from "node:timers/promises";
import { figure, target } from "../measure.ts";
import { type Desk, probe } from "./desk.ts";
import { collectGarbage, descriptorsOf, isPty, tmuxServerOf } from "./processes.ts";

const CYCLES = 1000;
/** Until then, the heaps grow by the code that is being compiled. */
const WARM_UP = 200;
/** Two readings of a heap are never equal. One terminal that stayed behind would be a hundred times this. */
const HEAP_NOISE_BYTES_A_CYCLE = 1024;

export async function attachCycles(desk: Desk): Promise<void> {
  const profile = await desk.profile(1);
  const app = await desk.launch(profile);
  const holders = [app.electron.process().pid, await tmuxServerOf(profile)];

  async function heldAfter(cycles: number) {
    await probe(app, "cycle", cycles);
    await delay(3000);
    const heaps = await collectGarbage(app);
    const descriptors = holders.flatMap(descriptorsOf);
    return { ...heaps, descriptors: descriptors.length, ptys: descriptors.filter(isPty).length };
  }
  const before = await heldAfter(WARM_UP);
  const after = await heldAfter(CYCLES);

  for (const name of ["ptys", "descriptors"] as const)
    target(`${name} gained in ${CYCLES} cycles of attach and detach`, after[name] - before[name], 0, "");
  for (const name of ["supervisor", "window"] as const) {
    figure(`heap of the ${name} before them`, before[name] / 1024, "kB");
    const gained = (after[name] - before[name]) / CYCLES;
    target(`heap that the ${name} gained, for each cycle`, gained, HEAP_NOISE_BYTES_A_CYCLE, "B");
  }
}
