import { useCallback, useSyncExternalStore } from "react";
import { type StoreApi, useStore } from "zustand";
import { useShallow } from "zustand/react/shallow";

/** Makes a hook that selects from whichever store `useOwn` finds in the context. */
export const selectorHook =
  <State>(useOwn: () => StoreApi<State>) =>
  <Slice = State>(select?: (state: State) => Slice): Slice =>
    useStore(useOwn(), select as (state: State) => Slice);

/** The same slice of each of several stores. */
export function useStores<State, Slice>(given: StoreApi<State>[], select: (state: State) => Slice): Slice[] {
  const stores = useShallow((all: StoreApi<State>[]) => all)(given);
  const subscribe = useCallback(
    (listener: () => void) => {
      const stops = stores.map((store) => store.subscribe(listener));
      return () => stops.forEach((stop) => void stop());
    },
    [stores],
  );
  const slicesOf = useShallow((all: StoreApi<State>[]) => all.map((store) => select(store.getState())));
  return useSyncExternalStore(subscribe, () => slicesOf(stores));
}

/** Listens to a store until `signal` aborts. */
export function follow<State>(
  store: StoreApi<State>,
  signal: AbortSignal,
  listener: (now: State, before: State) => void,
): void {
  signal.addEventListener("abort", store.subscribe(listener));
}

/** Asks again whenever one of the stores changes. It also ends when `signal` aborts. */
export function untilTrue(
  stores: Pick<StoreApi<unknown>, "subscribe">[],
  signal: AbortSignal,
  isSo: () => boolean,
): Promise<void> {
  return new Promise((resolve) => {
    const stops = stores.map((store) => store.subscribe(check));
    function check() {
      if (!signal.aborted && !isSo()) return;
      for (const stop of stops) stop();
      resolve();
    }
    signal.addEventListener("abort", check);
    check();
  });
}
