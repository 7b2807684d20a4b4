import { readFileSync } from "node:fs";
import { judge, type Verdict } from "./known-misses.ts";

/** The benchmark that is running, and the measures of all that have run so far. */
export const run = { benchmark: "", results: [] as (Verdict & { measure: string })[] };

export const percentile = (values: number[], fraction: number): number =>
  values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.ceil(values.length * fraction) - 1)] ??
  Number.NaN;

export const median = (values: number[]): number => percentile(values, 0.5);

export async function timed(work: () => unknown): Promise<number> {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

/** Median milliseconds of each contender. They take turns, so that a busy moment hits all alike. */
export async function race<Name extends string>(
  contenders: Record<Name, () => unknown>,
  rounds = 21,
  warmUp = 3,
) {
  const entries = Object.entries(contenders) as [Name, () => unknown][];
  const times = entries.map((): number[] => []);
  for (let round = -warmUp; round < rounds; round++) {
    for (const [index, [, work]] of entries.entries()) {
      const ms = await timed(work);
      if (round >= 0) times[index].push(ms);
    }
  }
  return Object.fromEntries(entries.map(([name], index) => [name, median(times[index])])) as Record<
    Name,
    number
  >;
}

const round = (value: number) => String(Number(value.toPrecision(3)));

export function figure(name: string, value: number, unit = ""): void {
  console.log(`  ${name.padEnd(72)} ${round(value).padStart(8)} ${unit}`);
}

export function target(name: string, value: number, atMost: number, unit = "×"): void {
  const verdict = judge(run.benchmark, name, value, atMost);
  run.results.push({ ...verdict, measure: `${run.benchmark}: ${name}` });
  figure(name, value, `${unit.padEnd(3)} ${verdict.text}`);
}

/** The CPU time of a process and of the children that it has waited for. */
export function cpuMs(pid: number): number {
  const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
  const ticks = stat
    .slice(stat.lastIndexOf(")") + 2)
    .split(" ")
    .slice(11, 15);
  return 10 * ticks.reduce((sum, each) => sum + Number(each), 0);
}
