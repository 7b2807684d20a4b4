import { createStore } from "zustand";
import { shallow } from "zustand/shallow";
import type { Relay } from "../../protocol/relays.ts";
import type { Project } from "../../protocol/workspace.ts";
import type { Transport } from "../supervisor/connection.ts";
import { createRelaySupervisor } from "../supervisor/relay.ts";
import type { Supervisor } from "../supervisor/supervisor.ts";
import { follow, untilTrue } from "../ui/stores.ts";
import { createScope, type Scope } from "./scope.ts";
import type { AppWindow } from "./window.ts";

export type Scopes = ReturnType<typeof createScopes>;

/** A relay that has no project has a tab of its own, null here, since it could otherwise neither be given one nor be forgotten. */
export function tabsOf(
  { supervisor }: Scope,
  projects = supervisor.workspace.getState().projects,
): (Project | null)[] {
  return supervisor.relay && projects.length === 0 ? [null] : projects.filter(({ open }) => open);
}

const hasTab = (scope: Scope) => tabsOf(scope).length > 0;

/** A scope for the window's own supervisor, and one for each of its relays. `onScope` is called with each as it is made. */
export function createScopes(
  appWindow: AppWindow,
  own: Supervisor,
  transport: Transport,
  onScope: (scope: Scope, allScopes: () => Scope[]) => void,
) {
  const { chosenRelay } = appWindow;
  const home = createScope(appWindow, own);
  const relays = new Map<string, Scope>();
  const scopes = createStore(() => ({ home, all: [home], front: home }));
  const scopeOf = (destination: string | null | undefined) => (destination ? relays.get(destination) : home);

  function settle(): void {
    const [before, all] = [scopes.getState(), [home, ...relays.values()]];
    const chosen = scopeOf(chosenRelay.getState().destination);
    const front = [chosen ?? home, ...all].find(hasTab) ?? home;
    if (front !== chosen && front !== before.front) front.navigation.setState({ isStandingIn: true });
    const isSame = shallow(all, before.all);
    if (!isSame || front !== before.front) scopes.setState({ all: isSame ? before.all : all, front });
    for (const scope of all) scope.isInFront.setState(scope === front);
    // Or a relay that lost the front with its last tab could take it back, and the keyboard, by opening a project.
    const isKnown = own.relays.getState() !== null && own.workspace.getState().loaded;
    if (isKnown && front !== chosen) front.navigation.comeToFront();
  }

  function enter(scope: Scope): Scope {
    follow(scope.supervisor.workspace, scope.signal, settle);
    onScope(scope, () => scopes.getState().all);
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
    if (!client) return;
    client.onFocus = (nodeId, relay) => {
      for (const { sheet } of scopes.getState().all) sheet.show(null);
      scopeOf(relay)?.focusNode(nodeId);
    };
  });
  return scopes;
}

/** The scope of a relay that was just added, once its projects are known or it has failed again. Null if `signal` aborts. */
export async function answeringRelay(
  scopes: Scopes,
  destination: string,
  signal: AbortSignal,
): Promise<Scope | null> {
  const find = () =>
    scopes.getState().all.find(({ supervisor }) => supervisor.relay?.destination === destination);
  await untilTrue([scopes], signal, () => find() !== undefined);
  const scope = find();
  if (!scope) return null;
  const { workspace, connection, retryNow } = scope.supervisor;
  retryNow();
  await untilTrue(
    [workspace, connection],
    signal,
    () => workspace.getState().loaded || connection.getState().refusal !== null,
  );
  return signal.aborted ? null : scope;
}
