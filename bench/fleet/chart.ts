import { formatBytes } from "../../src/protocol/format.ts";
import type { Reading } from "./meter.ts";

const [WIDTH, HEIGHT] = [820, 330];
const [LEFT, RIGHT, TOP, BOTTOM] = [64, 800, 34, 290];
const GB = 1024 ** 3;

type Figures = { readings: Reading[]; size: number; allAwakeBytes: number; budgetBytes: number };

/** The run's memory over time, as an SVG image. Each of its columns shows the highest reading in it. */
export function drawChart({ readings, size, allAwakeBytes, budgetBytes }: Figures): string {
  const lastMs = readings.at(-1).ms;
  const x = (ms: number) => Math.round(LEFT + ((RIGHT - LEFT) * ms) / lastMs);
  const y = (bytes: number) => (BOTTOM - ((BOTTOM - TOP) * bytes) / allAwakeBytes).toFixed(1);
  const peaks = new Map<number, number>();
  for (const { ms, bytes } of readings) peaks.set(x(ms), Math.max(bytes, peaks.get(x(ms)) ?? 0));
  const steps = (most: number, step: number) =>
    Array.from({ length: Math.floor(most / step) + 1 }, (_, n) => n * step);
  const level = (bytes: number, label: string, style: string) =>
    `<path d="M${LEFT} ${y(bytes)}H${RIGHT}" stroke-width="2" ${style}/><text x="${LEFT + 8}" y="${y(bytes)}" dy="-8" font-size="15" fill="#1f2328">${label}</text>`;
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${HEIGHT}" font-family="sans-serif" font-size="13" fill="#59636e">
<title>The memory of ${size} agents over two turns each</title>
<rect width="${WIDTH}" height="${HEIGHT}" rx="8" fill="#fff"/>
${steps(allAwakeBytes, 10 * GB)
  .map(
    (bytes) =>
      `<path d="M${LEFT} ${y(bytes)}H${RIGHT}" stroke="#e6e8eb"/><text x="${LEFT - 8}" y="${y(bytes)}" dy="4" text-anchor="end">${bytes / GB} GB</text>`,
  )
  .join("\n")}
${steps(lastMs, 120_000)
  .map((ms) => `<text x="${x(ms)}" y="${BOTTOM + 22}" text-anchor="middle">${ms / 60_000} min</text>`)
  .join("\n")}
<path d="M${LEFT} ${BOTTOM}${[...peaks].map(([column, bytes]) => `L${column} ${y(bytes)}`).join("")}V${BOTTOM}Z" fill="#2f81f7"/>
${level(allAwakeBytes, `All ${size} awake: ${formatBytes(allAwakeBytes)}, from a sample`, 'stroke="#cf222e"')}
${level(budgetBytes, `The budget, ${formatBytes(budgetBytes)}, and below it what the sessions held`, 'stroke="#1f2328" stroke-dasharray="6 4"')}
</svg>
`;
}
