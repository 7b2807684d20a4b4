const TYPICAL_AGENT_BYTES = 400 * 1024 ** 2;

/** What is known of what a start will take, the most telling first. Peaks are those of earlier starts. */
export type Precedents = {
  ownPeak: number | null;
  peaksInProject: number[];
  peaksElsewhere: number[];
  /** What those of its kind hold that are running. */
  running: number[];
  /** What it gave back when it was put to sleep. A long conversation is loaded again. */
  sleptWith: number | null;
};

export type Cost = { bytes: number; isGuess: boolean };

/** The upper one, so that one build in a first turn does not make every later start look large. */
const medianOf = (sizes: number[]) => sizes.toSorted((a, b) => a - b)[Math.floor(sizes.length / 2)];

export function costOf({ ownPeak, peaksInProject, peaksElsewhere, running, sleptWith }: Precedents): Cost {
  const known =
    ownPeak ?? medianOf(peaksInProject) ?? medianOf(peaksElsewhere) ?? medianOf(running) ?? sleptWith;
  return { bytes: Math.max(known ?? TYPICAL_AGENT_BYTES, sleptWith ?? 0), isGuess: known === null };
}
