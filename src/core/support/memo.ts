const CAPACITY = 20_000;

/** For a pure function that every sweep calls again with the same few arguments. */
export function memoize<Argument, Result>(
  keyOf: (argument: Argument) => string,
  compute: (argument: Argument) => Result,
) {
  const results = new Map<string, Result>();
  return (argument: Argument): Result => {
    const key = keyOf(argument);
    if (results.has(key)) return results.get(key) as Result;
    if (results.size >= CAPACITY) results.clear();
    const result = compute(argument);
    results.set(key, result);
    return result;
  };
}
