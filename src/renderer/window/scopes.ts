import { createStore } from "zustand";
import { shallow } from "zustand/shallow";
import type { Relay } from "../../protocol/relays.ts";
import type { Transport } from "../supervisor/connection.ts";
import { createRelaySupervisor } from "../supervisor/relay.ts";
import type { Supervisor } from "../supervisor/supervisor.ts";
import { follow } from "../ui/stores.ts";
import { createScope, type Scope } from "./scope.ts";
import type { AppWindow } from "./window.ts";

export type Scopes = ReturnType<typeof createScopes>;

/** A relay that has no project has a tab of its own, since it could otherwise neither be given one nor be forgotten. */
function hasTab({ supervisor }: Scope): boolean {
  const { projects } = supervisor.workspace.getState();
  return projects.some(({ open }) => open) || (supervisor.relay !== null && projects.length === 0);
}

/** A scope for the window's own supervisor, and one for each of its relays. `onScope` is called with each as it is made. */
export function createScopes(
  appWindow: AppWindow,
  own: Supervisor,
  transport: Transport,
  onScope: (scope: Scope) => void,
) {
  const { chosenRelay } = appWindow;
  const home = createScope(appWindow, own);
  const relays = new Map<string, Scope>();
  const scopes = createStore(() => ({ home, all: [home], front: home }));
  const scopeOf = (destination: string | null | undefined) => (destination ? relays.get(destination) : home);

  function settle(): void {
    const [before, all] = [scopes.getState(), [home, ...relays.values()]];
    const front = [scopeOf(chosenRelay.getState().destination) ?? home, ...all].find(hasTab) ?? home;
    const isSame = shallow(all, before.all);
    if (!isSame || front !== before.front) scopes.setState({ all: isSame ? before.all : all, front });
  }

  function enter(scope: Scope): Scope {
    follow(scope.supervisor.workspace, scope.signal, settle);
    onScope(scope);
    return scope;
  }

  function followRelays(wanted: Relay[] | null): void {
    for (const [destination, scope] of relays) {
      if (wanted?.some((relay) => relay.destination === destination)) continue;
      relays.delete(destination);
      scope.close();
      scope.supervisor.close();
    }
    for (const relay of wanted ?? [])
      if (!relays.has(relay.destination))
        relays.set(
          relay.destination,
          enter(createScope(appWindow, createRelaySupervisor(own, transport, relay))),
        );
    settle();
  }

  enter(home);
  follow(own.relays, home.signal, followRelays);
  follow(chosenRelay, home.signal, settle);
  // Only its own supervisor may move the keyboard, or another could take what was being typed here.
  follow(own.connection, home.signal, ({ client }) => {
    if (client) client.onFocus = (nodeId, relay) => scopeOf(relay)?.focusNode(nodeId);
  });
  return scopes;
}
