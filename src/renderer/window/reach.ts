import { useStore } from "zustand";
import { useIsAway } from "../supervisor/context.ts";
import { formatAge, useClock } from "../ui/time.ts";
import { useInEachScope, useScope, useScopes } from "./context.tsx";
import type { Scope } from "./scope.ts";

/** These are for lists that hold several scopes, which follow them with `useStandings`. */
export const isViewer = ({ supervisor }: Scope): boolean =>
  supervisor.connection.getState().access !== "full";

/** A relay that does not answer. */
export const isAway = ({ supervisor }: Scope): boolean =>
  supervisor.relay !== null && supervisor.connection.getState().client === null;

/** Something can be asked of its supervisor that changes things. */
export const mayChange = (scope: Scope): boolean => !isViewer(scope) && !isAway(scope);

export const maySeeMemory = ({ supervisor }: Scope): boolean =>
  supervisor.connection.getState().access !== "project";

/** Another list whenever one of the above may have changed for any scope. */
export const useStandings = (): unknown[] =>
  useInEachScope(
    ({ supervisor }) => supervisor.connection,
    ({ access, client }) => `${access} ${client !== null}`,
  );

/** As in "last seen 5 min ago". Null unless the scope that was handed down is a relay that does not answer. */
export function useLastSeen(): string | null {
  const { relay } = useScope().supervisor;
  const away = useIsAway();
  const seenAt = useStore(
    useScopes(({ home }) => home.supervisor.relays),
    (all) => all?.find(({ destination }) => destination === relay?.destination)?.seenAt,
  );
  return useClock((nowMs) => (away && seenAt ? `last seen ${formatAge(nowMs - seenAt)}` : null));
}
