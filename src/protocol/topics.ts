import { z } from "zod";
import { MemoryReading } from "./memory.ts";
import { MachineId } from "./names.ts";
import { Notice } from "./notices.ts";
import { Workspace } from "./workspace.ts";

/** State that is pushed whole: once on subscribing, and again whenever it changes. */
export const topics = {
  workspace: Workspace,
  /** This machine is read every 30 s while anyone subscribes, and by every sweep. */
  memory: z.record(MachineId, MemoryReading),
  notices: z.array(Notice),
};

export type Topic = keyof typeof topics;
export type StateOf<Name extends Topic> = z.infer<(typeof topics)[Name]>;
