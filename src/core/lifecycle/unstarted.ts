import type { Machine } from "../machine/machine.ts";
import { type Sealed, seal, unseal } from "../machine/vault.ts";
import type { MachineHandle } from "../sessions/handle.ts";
import type { Store } from "../store/store.ts";
import type { Caller } from "./runs.ts";

/** What a node is to run once there is room for it. Any word of it may be a secret. */
type Postponed = Pick<Caller, "variables"> & { command?: string[] | undefined };

export const sealCommand = (machine: Machine, { command, variables }: Postponed): Promise<Sealed> =>
  seal(machine, JSON.stringify({ command, variables }));

export async function openCommand(machine: Machine, sealed: Sealed): Promise<Postponed> {
  const text = await unseal(machine, sealed);
  if (text === null)
    throw new Error(
      `Its command was sealed with a key that ${machine.label} no longer has. End it, and start it anew.`,
    );
  return JSON.parse(text);
}

/** Only a listing proves a start, and so also one that a killed supervisor had made. From then on it is never made again. */
export function forgetStarted(
  { layout, marks, report }: Pick<Store, "layout" | "marks"> & { report(task: string, error: unknown): void },
  { machine, observer }: MachineHandle,
): void {
  observer.listed.listen(() => {
    try {
      for (const session of observer.sessions) {
        const node = layout.nodeOf({ ...session, machine: machine.id });
        if (node && marks.of(node.id).unstarted) marks.set(node.id, { unstarted: null });
      }
    } catch (error) {
      report("noting a start", error);
    }
  });
}
