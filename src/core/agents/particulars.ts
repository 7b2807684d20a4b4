import type { Details, Machine } from "../machine/machine.ts";
import type { Place } from "../store/resumption.ts";
import { recoverArguments } from "./hidden-arguments.ts";
import type { Found } from "./recognise.ts";
import { placeOf } from "./variables.ts";

/** What was read out of its process when it was found. `args` is null unless they are known exactly. */
export type Particulars = {
  place: Place | null;
  args: string[] | null;
  path: string;
};

export async function particularsOf(
  machine: Machine,
  found: Found,
  { variables, folder }: Pick<Details, "variables" | "folder">,
  readShellScreen: () => Promise<string>,
): Promise<Particulars> {
  const { agent, row } = found;
  const isHidden = agent.integration?.hidesArguments && row.argv.length === 1;
  const args = isHidden
    ? await recoverArguments(machine, found, variables, readShellScreen).catch(() => null)
    : row.argvDoubt === "overwritten" || (row.argvDoubt && found.args.length > 0)
      ? null
      : found.args;
  return { place: placeOf(agent, variables, folder), args, path: variables.PATH ?? "" };
}
