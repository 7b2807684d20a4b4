import { z } from "zod";

const Count = z.int().nonnegative();

/** No token is in two of these. */
export const Tokens = z.object({
  /** Sent and not read from a cache. What was written to one is included. */
  input: Count,
  /** Read from a cache. */
  cached: Count,
  /** Reasoning is included. */
  output: Count,
});
export type Tokens = z.infer<typeof Tokens>;

export const sumTokens = (list: Tokens[]): Tokens =>
  list.reduce(
    (sum, { input, cached, output }) => ({
      input: sum.input + input,
      cached: sum.cached + cached,
      output: sum.output + output,
    }),
    { input: 0, cached: 0, output: 0 },
  );
