import { createHash } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { Tokens } from "../../../../protocol/tokens.ts";
import type { Fact } from "./facts.ts";

/** Just enough of one agent's requests to know one that is told again. */
export const Ledger = z.object({
  /** The latest, oldest first: a digest of its id, its time, and its input, cached and output tokens. */
  recent: z.array(z.tuple([z.string(), z.number(), z.int(), z.int(), z.int()])),
  total: Tokens.optional(),
  forkedAt: z.number().optional(),
});
export type Ledger = z.infer<typeof Ledger>;

/** A fork may stamp what it copies with the time of copying. No model answers this fast. */
const COPYING_MS = 1000;

const minus = (a: Tokens, b: Tokens): Tokens => ({
  input: a.input - b.input,
  cached: a.cached - b.cached,
  output: a.output - b.output,
});

export const isInherited = ({ forkedAt }: Ledger, at: number): boolean =>
  forkedAt !== undefined && at <= forkedAt + COPYING_MS;

/** By how much it changes the count. One that is older than all that are remembered is a copy. */
export function enterRequest(
  { recent, forkedAt = 0 }: Ledger,
  { id, at, tokens }: Extract<Fact, { kind: "request" }>,
  remembered: number,
): Tokens | null {
  const counts = [tokens.input, tokens.cached, tokens.output] as const;
  // Agents write zeros for a request that failed, and for a reply that they made up themselves.
  if (at < forkedAt || counts.every((count) => count === 0)) return null;
  const digest = createHash("sha256").update(id).digest("base64").slice(0, 8);
  const known = recent.find(([each]) => each === digest);
  if (known) {
    const [, , input, cached, output] = known;
    known.splice(2, 3, ...counts);
    return minus(tokens, { input, cached, output });
  }
  if (recent.length >= remembered && recent.every(([, time]) => at < time)) return null;
  if (recent.push([digest, at, ...counts]) > remembered) recent.shift();
  return tokens;
}

/** The same for a running total, which counts only where single requests are not told. */
export function enterTotal(
  ledger: Ledger,
  { at, tokens, latest }: Extract<Fact, { kind: "total" }>,
): Tokens | null {
  const { total: before, forkedAt, recent } = ledger;
  ledger.total = tokens;
  if (recent.length > 0 || isDeepStrictEqual(tokens, before)) return null;
  if (isInherited(ledger, at)) {
    ledger.forkedAt = Math.max(at, forkedAt ?? at);
    return null;
  }
  // A fork's total goes on from its parent's.
  if (!before) return forkedAt === undefined ? tokens : null;
  const growth = minus(tokens, before);
  const hasRestarted = isDeepStrictEqual(tokens, latest) || Object.values(growth).some((count) => count < 0);
  return hasRestarted ? tokens : growth;
}
