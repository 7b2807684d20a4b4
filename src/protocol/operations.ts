import type { z } from "zod";
import { budgetOperations } from "./operations/budget.ts";
import { editorOperations } from "./operations/editor.ts";
import { fileOperations } from "./operations/files.ts";
import { machineOperations } from "./operations/machines.ts";
import { outsideOperations } from "./operations/outside.ts";
import { portOperations } from "./operations/ports.ts";
import { profileOperations } from "./operations/profile.ts";
import { promptOperations } from "./operations/prompts.ts";
import { relayOperations } from "./operations/relays.ts";
import { sessionOperations } from "./operations/sessions.ts";
import { taskOperations } from "./operations/tasks.ts";
import { workspaceOperations } from "./operations/workspace.ts";
import type { Reply } from "./reply.ts";

/** Every operation: the right that it needs, what it does in words for its user, its input, and its output beside `ok`. */
export const operations = {
  ...workspaceOperations,
  ...sessionOperations,
  ...promptOperations,
  ...taskOperations,
  ...budgetOperations,
  ...machineOperations,
  ...fileOperations,
  ...portOperations,
  ...editorOperations,
  ...outsideOperations,
  ...profileOperations,
  ...relayOperations,
};

export type OperationName = keyof typeof operations;
export type InputOf<Name extends OperationName> = z.infer<(typeof operations)[Name]["input"]>;
export type OutputOf<Name extends OperationName> =
  keyof (typeof operations)[Name]["output"]["shape"] extends never
    ? object
    : z.infer<(typeof operations)[Name]["output"]>;
export type ReplyOf<Name extends OperationName> = Reply<OutputOf<Name>>;
