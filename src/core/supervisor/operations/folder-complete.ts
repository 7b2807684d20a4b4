import { completeFolder } from "../../machine/folders.ts";
import type { Handler } from "../handler.ts";

export const folderComplete: Handler<"folder.complete"> = async ({ machines }, { machine, path }) => ({
  folders: await completeFolder(machines.get(machine).machine, path),
});
