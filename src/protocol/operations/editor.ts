import { z } from "zod";
import { Folder, MachineId, SessionRef } from "../names.ts";
import { operation } from "./operation.ts";

export const PATHS_AT_ONCE = 300;

export const FoundPath = z.object({ path: z.string(), kind: z.enum(["file", "folder"]) });
export type FoundPath = z.infer<typeof FoundPath>;

const Position = z.int().positive().optional();

export const editorOperations = {
  "editor.findPaths": operation(
    "read",
    "For each path that a session shows, the file or folder that it names from the current folder of the pane `at` that cell, or null.",
    {
      session: SessionRef,
      paths: z.array(Folder).max(PATHS_AT_ONCE),
      at: z.object({ x: z.int(), y: z.int() }).optional(),
    },
    { found: z.array(FoundPath.nullable()) },
  ),
  "editor.open": operation(
    "write",
    "Opens a file or folder of any machine in the user's editor, on the supervisor's machine.",
    { machine: MachineId, path: Folder, line: Position, column: Position },
    { editor: z.string() },
  ),
};
