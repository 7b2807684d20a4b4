import { createStore } from "zustand";

export type Transfer = {
  id: string;
  title: string;
  /** Whose prompt waits for it. Null for a download. */
  nodeId: string | null;
  doneBytes: number;
  /** Null until it is known. */
  size: number | null;
  cancel(): void;
};

type Work<Result> = (signal: AbortSignal, show: (doneBytes: number, size: number) => void) => Promise<Result>;

/** The files that are on their way to or from this window. */
export function createTransfers() {
  const transfers = createStore<Transfer[]>(() => []);

  /** It is listed while it lasts. Null if it was cancelled. */
  async function run<Result>(about: Pick<Transfer, "id" | "title" | "nodeId" | "size">, work: Work<Result>) {
    const stop = new AbortController();
    const unlist = () => transfers.setState((all) => all.filter(({ id }) => id !== about.id), true);
    const show = (doneBytes: number, size: number) =>
      transfers.setState(
        (all) => all.map((each) => (each.id === about.id ? { ...each, doneBytes, size } : each)),
        true,
      );
    stop.signal.addEventListener("abort", unlist);
    transfers.setState((all) => [...all, { ...about, doneBytes: 0, cancel: () => stop.abort() }], true);
    const result = await work(stop.signal, show).finally(unlist);
    return stop.signal.aborted ? null : result;
  }

  function cancelAll(): void {
    for (const { cancel } of transfers.getState()) cancel();
  }

  return { ...transfers, run, cancelAll };
}
