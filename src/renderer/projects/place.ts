import type { Project } from "../../protocol/workspace.ts";
import { isRemote, nameOfMachine } from "../machines/machines.ts";

export const placeOf = ({ machine, folder }: Project): string =>
  isRemote(machine) ? `${nameOfMachine(machine)} · ${folder}` : folder;
