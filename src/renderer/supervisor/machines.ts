import type { MachineStatus } from "../../protocol/machines.ts";
import { LOCAL } from "../../protocol/places.ts";

/** It is an SSH machine of its supervisor. By identity, and never by whether its link is up. */
export const isRemote = (machine: string): boolean => machine !== LOCAL;

export const isDown = ({ link }: Pick<MachineStatus, "link">): boolean => link !== "up" && link !== "blip";

/** A remote machine's id is its address with its proxy route, which is said where two have one label. */
export function nameAmong(all: MachineStatus[], machine: string, relay?: string): string {
  const label = all.find((each) => each.id === machine)?.label;
  if (!isRemote(machine)) return label ?? "This machine";
  const id = relay ? `${machine} via ${relay}` : machine;
  return label && all.filter((other) => other.label === label).length === 1 ? label : id;
}
