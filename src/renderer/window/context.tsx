import { createContext, type ReactNode, use, useEffect, useRef } from "react";
import { type StoreApi, useStore } from "zustand";
import { COMMANDS, type CommandName } from "../../protocol/commands.ts";
import type { ShortcutName } from "../../protocol/shortcuts.ts";
import type { Project } from "../../protocol/workspace.ts";
import { SupervisorContext, useConnection, useIsAway, useWorkspace } from "../supervisor/context.ts";
import { OriginContext } from "../ui/origin.tsx";
import { onMac } from "../ui/platform.ts";
import { selectorHook, useStores } from "../ui/stores.ts";
import { inMacSigns } from "./accelerators.ts";
import type { Handler } from "./commands.ts";
import type { Scope } from "./scope.ts";
import type { Scopes } from "./scopes.ts";

const ScopeContext = createContext<Scope | null>(null);

export function ScopeProvider({ scope, children }: { scope: Scope; children: ReactNode }) {
  return (
    <SupervisorContext value={scope.supervisor}>
      <OriginContext value={scope.supervisor.relay?.destination ?? null}>
        <ScopeContext value={scope}>{children}</ScopeContext>
      </OriginContext>
    </SupervisorContext>
  );
}

export const ScopesContext = createContext<Scopes | null>(null);

/** Every supervisor that the window shows: its `home`, `all` with that first, and the one that is in `front`. */
export const useScopes = selectorHook(() => {
  const scopes = use(ScopesContext);
  if (!scopes) throw new Error("No scopes were handed down to this component.");
  return scopes;
});

/** A slice of one store of each scope, in their order. The list is the same one for as long as every slice is. */
export function useInEachScope<State, Slice = State>(
  storeOf: (scope: Scope) => StoreApi<State>,
  select: (state: State) => Slice = (state) => state as unknown as Slice,
): Slice[] {
  return useStores(useScopes(({ all }) => all).map(storeOf), select);
}

/** Draws its children once for each scope. */
export function EachScope({ children }: { children: ReactNode }) {
  return useScopes(({ all }) => all).map((scope) => (
    <ScopeProvider key={keyOfScope(scope)} scope={scope}>
      {children}
    </ScopeProvider>
  ));
}

/** Draws its children for the window's own supervisor, whichever tab is in front. */
export const AtHome = ({ children }: { children: ReactNode }) => (
  <ScopeProvider scope={useScopes(({ home }) => home)}>{children}</ScopeProvider>
);

/** Ids are unique only within a scope. No destination is empty, or holds a space. */
export const keyOfScope = ({ supervisor }: Scope): string => supervisor.relay?.destination ?? "";

export function useScope(): Scope {
  const scope = use(ScopeContext);
  if (!scope) throw new Error("No scope was handed down to this component.");
  return scope;
}

export const useNavigation = selectorHook(() => useScope().navigation);
export const useSelection = selectorHook(() => useScope().selection);
export const useViews = selectorHook(() => useScope().views);

/** Gives the keys of a thing as this platform writes them. */
export function useShortcutOf(): (name: ShortcutName) => string | undefined {
  const bindings = useStore(useScope().shortcuts);
  return (name) => bindings[name] && (onMac ? inMacSigns(bindings[name]) : bindings[name]);
}

/** For a hint: the words, with their command's keys if it has any. */
export const withKeys = (words: string, keys: string | undefined): string =>
  keys ? `${words} (${keys})` : words;

export function useActiveProject(): Project | undefined {
  const activeProjectId = useNavigation((navigation) => navigation.activeProjectId);
  return useWorkspace(({ projects }) => projects.find(({ id }) => id === activeProjectId));
}

/** Whether this scope's supervisor would take a command from us. */
export function useIsAllowed(name: CommandName | undefined): boolean {
  const [access, isAway] = [useConnection((connection) => connection.access), useIsAway()];
  const needs = name && COMMANDS[name].needs;
  return !needs || (!isAway && (access === "full" || access === needs));
}

/** Offers a command for as long as the component is mounted and has a handler for it, and it is allowed. */
export function useCommand(name: CommandName | undefined, handler: Handler | false | undefined): void {
  const { commands } = useScope();
  const latest = useRef(handler);
  useEffect(() => {
    latest.current = handler;
  });

  const offered = useIsAllowed(name) && Boolean(handler);
  useEffect(() => {
    if (!name || !offered) return;
    const run = () => (latest.current ? latest.current() : undefined);
    commands.setState({ [name]: run });
    return () => {
      if (commands.getState()[name] === run) commands.setState({ [name]: undefined });
    };
  }, [commands, name, offered]);
}
