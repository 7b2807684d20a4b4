import { z } from "zod";
import { LIMITS } from "../limits.ts";
import { Folder, Id, MachineId } from "../names.ts";
import { operation } from "./operation.ts";

const Count = z.int().nonnegative();

export const fileOperations = {
  "file.send": operation(
    "write",
    "Puts a file in a node's private folder, on that machine. It is read at `from`, or else comes in pieces.",
    {
      id: Id,
      machine: MachineId,
      nodeId: Id,
      name: z.string().max(LIMITS.folderLength),
      size: Count,
      from: Folder.optional(),
    },
    { sentBytes: Count, path: z.string().nullable() },
  ),
  "file.piece": operation(
    "write",
    "The next bytes of a file that is being sent. It answers when there is room for more.",
    { id: Id, base64: z.string() },
    {},
  ),
  "file.read": operation(
    "write",
    "A piece of a file on that machine. `version` differs once the file has changed.",
    { machine: MachineId, path: Folder, offset: Count, length: Count.max(LIMITS.filePieceBytes) },
    { base64: z.string(), size: Count, version: z.string() },
  ),
};
