import fc from "fast-check";
import { expect } from "vitest";

/** The same inputs every time, unless `MOORAGE_FUZZ_SEED` or `MOORAGE_FUZZ_FACTOR` asks for others or more. */
export const runs = (count: number) => ({
  seed: Number(process.env.MOORAGE_FUZZ_SEED || 1),
  numRuns: count * Number(process.env.MOORAGE_FUZZ_FACTOR || 1),
});

/** What separates, quotes or escapes in some format that we read or write. */
const AWKWARD = [
  ..." \t\n\r\u2028\u00a0()[]{}:;,.=-+*/\\'\"`$#%~?&|<>!0123456789aZé世😀",
  ...["#{pid}", "#(x)", "$(x)", "\\;", "\\u", ") Z ", "NaN", "1e999", "9".repeat(25)],
  ...["constructor", "__proto__", "toString"],
];

/** Any text that can be an argument, a title or a name. */
export const anyText = fc.string({
  unit: fc.oneof(
    { arbitrary: fc.constantFrom(...AWKWARD), weight: 4 },
    fc.string({ unit: "grapheme-ascii" }),
  ),
});

/** One of the samples, with a few spans replaced, dropped or added, and perhaps cut short. */
export function damaged(...samples: string[]): fc.Arbitrary<string> {
  const edit = fc.tuple(fc.noBias(fc.nat()), fc.nat(6), fc.constantFrom("", "", "\0", ...AWKWARD));
  return fc
    .tuple(fc.constantFrom(...samples), fc.array(edit, { maxLength: 3 }), fc.option(fc.nat(), { freq: 2 }))
    .map(([sample, edits, cut]) => {
      const text = edits.reduce((whole, [place, length, put]) => {
        const at = place % (whole.length + 1);
        return whole.slice(0, at) + put + whole.slice(at + length);
      }, sample);
      return cut === null ? text : text.slice(0, cut % (text.length + 1));
    });
}

function numbersIn(value: unknown): number[] {
  if (typeof value === "number") return [value];
  if (typeof value !== "object" || value === null) return [];
  return (value instanceof Map ? [...value] : Object.values(value)).flatMap(numbersIn);
}

/** Damaged input gives a refusal in words or a result whose numbers are all real, and never a crash. */
export function expectSound(parse: (text: string) => unknown, ...samples: string[]): void {
  for (const sample of samples) expect(parse(sample)).not.toBeNull();
  fc.assert(
    fc.property(damaged(...samples), (text) => {
      let result: unknown;
      try {
        result = parse(text);
      } catch (error) {
        expect([error.constructor, error.message]).toEqual([Error, expect.stringMatching(/\.$/)]);
      }
      expect(numbersIn(result).filter((number) => !Number.isFinite(number))).toEqual([]);
    }),
    runs(2000),
  );
}
