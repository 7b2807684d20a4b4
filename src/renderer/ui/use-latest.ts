import { useEffect, useState } from "react";

/**
 * The guard against stale replies. `begin` gives a request a signal, which aborts when the next one under
 * that key begins, on `cancel`, and when the component goes.
 */
export function useLatest() {
  const [latest] = useState(() => {
    const requests = new Map<string, AbortController>();
    function cancel(key = ""): void {
      requests.get(key)?.abort();
      requests.delete(key);
    }
    function begin(key = ""): AbortSignal {
      cancel(key);
      const request = new AbortController();
      requests.set(key, request);
      return request.signal;
    }
    return { begin, cancel, keys: () => [...requests.keys()] };
  });
  useEffect(() => () => latest.keys().forEach(latest.cancel), [latest]);
  return latest;
}
