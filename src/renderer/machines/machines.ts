import { create } from "zustand";
import type { Client } from "../../protocol/client.ts";
import type { MachineStatus } from "../../protocol/machines.ts";
import { LOCAL } from "../../protocol/places.ts";
import { keepUnchanged } from "../workspace/keep-unchanged.ts";

/** This machine, and then every machine that has a project. */
export const useMachines = create<{ all: MachineStatus[] }>(() => ({ all: [] }));

export function followMachines(client: Client): void {
  client.subscribe("machines", (machines) =>
    useMachines.setState(({ all }) => ({ all: keepUnchanged(all, machines) })),
  );
}

/** By identity, and never by whether its link is up. */
export const isRemote = (machine: string): boolean => machine !== LOCAL;

export const isDown = ({ link }: MachineStatus): boolean => link !== "up" && link !== "blip";

export const useMachine = (machine: string): MachineStatus | undefined =>
  useMachines(({ all }) => all.find(({ id }) => id === machine));

/** A remote machine's id is its label with its proxy route, which is all that tells some machines apart. */
export function nameOfMachine(machine: string, all = useMachines.getState().all): string {
  const label = all.find(({ id }) => id === machine)?.label;
  if (!isRemote(machine)) return label ?? "This machine";
  return label && all.filter((other) => other.label === label).length === 1 ? label : machine;
}

/** For within a sentence. This machine goes without saying. */
export const onRemote = (machine: string): string =>
  isRemote(machine) ? ` on ${nameOfMachine(machine)}` : "";

export const useMachineName = (machine: string): string =>
  useMachines(({ all }) => nameOfMachine(machine, all));
