import { useMemo } from "react";
import type { SessionRef } from "../../protocol/names.ts";
import type { Status } from "../supervisor/status.ts";
import { keyOfScope, useInEachScope, useScopes } from "./context.tsx";
import { isViewer, useStandings } from "./reach.ts";
import type { Scope } from "./scope.ts";

/** A session as one supervisor tells of it. */
type Told = { ref: SessionRef; nodeId: string | null; unreachable?: boolean };

/** A session with the only supervisor that its ids may be sent to. A node keeps its `key` from run to run. */
export type Listed = { key: string; scope: Scope; status: Status };

/** The same under every supervisor that reaches it, whatever each calls its machine. */
export const sameSessionKey = ({ socket, name, run }: SessionRef): string => `${socket}\n${name}\n${run}`;

/** The highest shows it. Nothing that a relay says can hide a node of the window's own supervisor. */
function rankOf(scope: Scope, { nodeId, unreachable }: Told): number {
  if (nodeId !== null && !scope.supervisor.relay) return 8;
  return (nodeId !== null ? 4 : 0) + (isViewer(scope) ? 0 : 2) + (unreachable ? 0 : 1);
}

/** Leaves each session in the list of only one scope. Among equals that is the first. */
export function onceEach<Item extends Told>(scopes: Scope[], lists: Item[][]): Item[][] {
  if (scopes.length < 2) return lists;
  const best = new Map<string, { index: number; rank: number }>();
  for (const [index, scope] of scopes.entries())
    for (const item of lists[index] ?? []) {
      const [key, rank] = [sameSessionKey(item.ref), rankOf(scope, item)];
      if (rank > (best.get(key)?.rank ?? -1)) best.set(key, { index, rank });
    }
  return lists.map((list, index) => list.filter(({ ref }) => best.get(sameSessionKey(ref))?.index === index));
}

export const listedIn = (scope: Scope, status: Status): Listed => ({
  key: `${keyOfScope(scope)} ${status.nodeId ?? status.id}`,
  scope,
  status,
});

export function joinSessions(scopes: Scope[]): Listed[] {
  const lists = onceEach(
    scopes,
    scopes.map(({ supervisor }) => supervisor.statuses.getState().all),
  );
  return scopes.flatMap((scope, index) => (lists[index] ?? []).map((status) => listedIn(scope, status)));
}

export const useStatusesInEachScope = (): Status[][] =>
  useInEachScope(
    ({ supervisor }) => supervisor.statuses,
    ({ all }) => all,
  );

/** The sessions of every supervisor, each once. */
export function useJoinedSessions(): Listed[] {
  const scopes = useScopes(({ all }) => all);
  const [statuses, standings] = [useStatusesInEachScope(), useStandings()];
  return useMemo(() => joinSessions(scopes), [scopes, statuses, standings]);
}

/** Until then, an empty list does not mean that there are none. */
export const useAreSessionsRead = (): boolean =>
  useInEachScope(
    ({ supervisor }) => supervisor.statuses,
    ({ loaded }) => loaded,
  )[0] ?? false;
