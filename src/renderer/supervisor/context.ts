import { createContext, use } from "react";
import type { Project } from "../../protocol/workspace.ts";
import { selectorHook } from "../ui/stores.ts";
import { nameAmong } from "./machines.ts";
import type { Supervisor } from "./supervisor.ts";

export const SupervisorContext = createContext<Supervisor | null>(null);

export function useSupervisor(): Supervisor {
  const supervisor = use(SupervisorContext);
  if (!supervisor) throw new Error("No supervisor was handed down to this component.");
  return supervisor;
}

export const useConnection = selectorHook(() => useSupervisor().connection);
export const useWorkspace = selectorHook(() => useSupervisor().workspace);
export const useStatuses = selectorHook(() => useSupervisor().statuses);
export const useNames = selectorHook(() => useSupervisor().names);
export const useMachines = selectorHook(() => useSupervisor().machines);
export const useSshQuestions = selectorHook(() => useSupervisor().sshQuestions);
export const useNotices = selectorHook(() => useSupervisor().notices);
export const useEnded = selectorHook(() => useSupervisor().ended);

export const useNodeStatus = (nodeId: string) => useStatuses(({ byNode }) => byNode.get(nodeId));
export const useMachine = (machine: string) => useMachines((all) => all.find(({ id }) => id === machine));
export function useMachineName(machine: string): string {
  const { relay } = useSupervisor();
  return useMachines((all) => nameAmong(all, machine, relay?.destination));
}

/** It can change nothing, and sees only what was shared with it. */
export const useIsViewer = (): boolean => useConnection(({ access }) => access !== "full");

/** It is a relay that does not answer just now. */
export function useIsAway(): boolean {
  const { relay } = useSupervisor();
  return useConnection(({ client }) => relay !== null && client === null);
}

/** Whether to offer what changes something there. */
export function useMayChange(): boolean {
  const [isViewer, isAway] = [useIsViewer(), useIsAway()];
  return !isViewer && !isAway;
}

function useNamed(machine: string, elsewhere: (name: string) => string, here: string): string {
  const name = useMachineName(machine);
  return useSupervisor().isElsewhere(machine) ? elsewhere(name) : here;
}

/** For within a sentence. This machine goes without saying. */
export const useOnRemote = (machine: string): string => useNamed(machine, (name) => ` on ${name}`, "");

export const usePlace = ({ machine, folder }: Project): string =>
  useNamed(machine, (name) => `${name} · ${folder}`, folder);
