import { readdirSync } from "node:fs";
import { availableParallelism, cpus, totalmem } from "node:os";
import { formatBytes } from "../src/protocol/format.ts";
import { Sandbox } from "../test/support/sandbox.ts";
import { run } from "./measure.ts";

const all = readdirSync(new URL(".", import.meta.url), { recursive: true, encoding: "utf8" }).flatMap(
  (file) => /^(.+)\.bench\.ts$/.exec(file)?.[1] ?? [],
);
// Those with the real agents need the rig, and the largest takes long, so they run only when they are named.
const wanted =
  process.argv.length > 2
    ? process.argv.slice(2)
    : all.filter((name) => !name.startsWith("agents/") && !["fleet", "search-tenfold"].includes(name));
const unknown = wanted.filter((name) => !all.includes(name));
if (unknown.length > 0)
  throw new Error(`There is no benchmark ${unknown.join(", ")}. There are: ${all.join(", ")}.`);

console.log(
  `${availableParallelism()} × ${cpus()[0]?.model}, ${formatBytes(totalmem())}, Node ${process.versions.node}`,
);
for (const name of wanted) {
  console.log(`\n## ${name}`);
  run.benchmark = name;
  const box = new Sandbox();
  const interrupt = () => void box.dispose().then(() => process.exit(130));
  process.once("SIGINT", interrupt);
  try {
    await (await import(`./${name}.bench.ts`)).default(box);
  } finally {
    process.off("SIGINT", interrupt);
    await box.dispose();
  }
}
const [known, worse] = ["known miss", "worse"].map((wanted) =>
  run.results.flatMap(({ outcome, measure }) => (outcome === wanted ? `\n  ${measure}` : [])).join(""),
);
if (known) console.log(`\nKnown misses, no worse than before:${known}`);
console.log(
  worse ? `\nWorse than before:${worse}` : known ? "\nNothing got worse." : "\nEvery target was met.",
);
process.exit(worse ? 1 : 0);
