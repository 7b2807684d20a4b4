import { useStore } from "zustand";
import { useConnection } from "../supervisor/context.ts";
import { formatAge, useClock } from "../ui/time.ts";
import { useInEachScope, useScope, useScopes } from "./context.tsx";
import type { Scope } from "./scope.ts";

export const isViewer = ({ supervisor }: Scope): boolean =>
  supervisor.connection.getState().access !== "full";

/** A relay that does not answer. */
export const isOffline = ({ supervisor }: Scope): boolean =>
  supervisor.relay !== null && supervisor.connection.getState().client === null;

/** Something can be asked of its supervisor that changes things. */
export const canAct = (scope: Scope): boolean => !isViewer(scope) && !isOffline(scope);

export const maySeeMemory = ({ supervisor }: Scope): boolean =>
  supervisor.connection.getState().access !== "project";

/** One of the above, for the scope that was handed down. */
export function useReach(holds: (scope: Scope) => boolean): boolean {
  const scope = useScope();
  return useConnection(() => holds(scope));
}

/** Another list whenever one of the above may have changed for any scope. */
export const useStandings = (): unknown[] =>
  useInEachScope(
    ({ supervisor }) => supervisor.connection,
    ({ access, client }) => `${access} ${client !== null}`,
  );

/** As in "last seen 5 min ago". Null unless the scope that was handed down is offline. */
export function useLastSeen(): string | null {
  const { relay } = useScope().supervisor;
  const offline = useReach(isOffline);
  const seenAt = useStore(
    useScopes(({ home }) => home.supervisor.relays),
    (all) => all?.find(({ destination }) => destination === relay?.destination)?.seenAt,
  );
  return useClock((nowMs) => (offline && seenAt ? `last seen ${formatAge(nowMs - seenAt)}` : null));
}
