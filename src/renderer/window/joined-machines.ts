import { useMemo } from "react";
import { useStore } from "zustand";
import { groupBy } from "../../protocol/collections.ts";
import type { Relay } from "../../protocol/relays.ts";
import { isRemote } from "../supervisor/machines.ts";
import { keyOfScope, useInEachScope, useScopes } from "./context.tsx";
import { sameSessionKey, useStatusesInEachScope } from "./joined-sessions.ts";
import type { Scope } from "./scope.ts";

/** A machine as one supervisor reaches it. */
export type Side = { key: string; scope: Scope; machine: string };

export const sideOf = (scope: Scope, machine: string): Side => ({
  key: `${keyOfScope(scope)} ${machine}`,
  scope,
  machine,
});

export const nameOfSide = ({ scope, machine }: Side): string => scope.supervisor.nameOfMachine(machine);

/** How this computer gets there by SSH, if it does. */
function routeTo({ scope, machine }: Side, relays: Relay[]): string | undefined {
  const { relay } = scope.supervisor;
  if (!relay) return isRemote(machine) ? machine : undefined;
  return isRemote(machine)
    ? undefined
    : relays.find((each) => each.destination === relay.destination)?.machine;
}

/** Sides are of one machine if they share a route or a session. Two of one supervisor never are, whatever a relay says. */
function joinMachines(scopes: Scope[], relays: Relay[]): Side[][] {
  const machines: { sides: Side[]; signs: Set<string> }[] = [];
  for (const scope of scopes) {
    const { statuses, machines: own } = scope.supervisor;
    const sessionsOn = groupBy(scopes.length > 1 ? statuses.getState().all : [], ({ ref }) => ref.machine);
    for (const { id } of own.getState()) {
      const side = sideOf(scope, id);
      const route = routeTo(side, relays);
      const signs = [
        ...(route ? [route] : []),
        ...(sessionsOn.get(id) ?? []).map(({ ref }) => sameSessionKey(ref)),
      ];
      let machine = { sides: [side], signs: new Set(signs) };
      let place = machines.length;
      // From the last, so that a machine keeps its first place.
      for (const [index, other] of [...machines.entries()].reverse()) {
        const isOfSameScope = other.sides.some((one) =>
          machine.sides.some((each) => each.scope === one.scope),
        );
        if (isOfSameScope || !signs.some((sign) => other.signs.has(sign))) continue;
        machine = {
          sides: [...other.sides, ...machine.sides],
          signs: new Set([...other.signs, ...machine.signs]),
        };
        machines.splice(index, 1);
        place = index;
      }
      machines.splice(place, 0, machine);
    }
  }
  return machines.map(({ sides }) =>
    sides.sort((one, other) => scopes.indexOf(one.scope) - scopes.indexOf(other.scope)),
  );
}

export const useMachinesInEachScope = () => useInEachScope(({ supervisor }) => supervisor.machines);

/** The machines of every supervisor, each once, with its sides in the order of their scopes. */
export function useJoinedMachines(): Side[][] {
  const { home, all } = useScopes();
  const relays = useStore(home.supervisor.relays);
  const [machines, statuses] = [useMachinesInEachScope(), useStatusesInEachScope()];
  const joined = useMemo(() => joinMachines(all, relays ?? []), [all, relays, machines, statuses]);
  // Sessions change all the time, and what they say about machines hardly ever does.
  return useMemo(() => joined, [all, JSON.stringify(joined.map((sides) => sides.map(({ key }) => key)))]);
}
