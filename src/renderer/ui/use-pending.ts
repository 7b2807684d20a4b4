import { useState } from "react";

/** Runs one piece of work at a time, so that a double click does not do it twice. */
export function usePending(): [pending: boolean, run: (work: () => Promise<unknown>) => Promise<void>] {
  const [pending, setPending] = useState(false);
  async function run(work: () => Promise<unknown>) {
    if (pending) return;
    setPending(true);
    try {
      await work();
    } finally {
      setPending(false);
    }
  }
  return [pending, run];
}
