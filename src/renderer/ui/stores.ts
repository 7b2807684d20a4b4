import { type StoreApi, useStore } from "zustand";

/** Makes a hook that selects from whichever store `useOwn` finds in the context. */
export const selectorHook =
  <State>(useOwn: () => StoreApi<State>) =>
  <Slice = State>(select?: (state: State) => Slice): Slice =>
    useStore(useOwn(), select as (state: State) => Slice);

/** Listens to a store until `signal` aborts. */
export function follow<State>(
  store: StoreApi<State>,
  signal: AbortSignal,
  listener: (now: State, before: State) => void,
): void {
  signal.addEventListener("abort", store.subscribe(listener));
}
