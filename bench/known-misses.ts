/** By benchmark and measure: the worst result that docs/benchmarks.md gives for each target that is missed. */
const KNOWN_MISSES: Record<string, Record<string, number>> = {
  "agents/wake": {
    "claude: a wake against its own resume": 1.97,
    "claude: the same from a window": 1.64,
    "pi: a wake against its own resume": 1.43,
    "pi: the same from a window": 1.31,
    "codex: a wake against its own resume": 1.21,
  },
  canvas: { "the same beside yes: 99th percentile": 130 },
  fleet: { "total time against the bare script": 1.3 },
  ls: { "moorage ls with a daemon": 2.7 },
  search: { "moorage search with no supervisor": 0.43 },
  "search-typing": { "key to painted echo beside yes, with nothing to index: 99th percentile": 130 },
  ssh: { "the same side by side": 0.24, "a sweep over the same master": 2.8 },
  sweep: {
    "the panel's sweep, at 500 processes": 1.72,
    "the panel's sweep, at 2000 processes": 1,
    "event loop held by the sweep: longest hold of a typical run": 5.5,
  },
};

/** Two runs of the same code differ by up to this much. */
const NOISE = 1.2;

export type Verdict = { outcome: "met" | "known miss" | "worse"; text: string };

/** Whatever is not a number is worse. */
export function judge(benchmark: string, measure: string, value: number, atMost: number): Verdict {
  const known = KNOWN_MISSES[benchmark]?.[measure];
  const limit = `at most ${Number(atMost.toPrecision(3))}`;
  if (value <= atMost) return { outcome: "met", text: `met (${limit})` };
  const terms = known === undefined ? limit : `${limit}, and was ${known}`;
  return value <= known * NOISE
    ? { outcome: "known miss", text: `known miss (${terms})` }
    : { outcome: "worse", text: `WORSE (${terms})` };
}
