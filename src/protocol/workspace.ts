import { z } from "zod";
import { LIMITS } from "./limits.ts";
import { Id, MachineId, SessionRef } from "./names.ts";

const Coordinate = z.number().min(-1e7).max(1e7);
const Extent = z.number().min(100).max(20_000);

export const Frame = z.strictObject({ x: Coordinate, y: Coordinate, width: Extent, height: Extent });
export type Frame = z.infer<typeof Frame>;

export const Viewport = z.strictObject({ x: z.number(), y: z.number(), zoom: z.number().positive().max(10) });
export type Viewport = z.infer<typeof Viewport>;

export const Project = z.object({
  id: Id,
  name: z.string().max(LIMITS.folderLength),
  machine: MachineId,
  folder: z.string().max(4 * LIMITS.folderLength),
  open: z.boolean(),
  /** Null until the canvas was first moved. */
  viewport: Viewport.nullable(),
  /** Its nodes are marked as any others, and nobody is notified of them. */
  muted: z.boolean().optional(),
});
export type Project = z.infer<typeof Project>;

/** What a project's last task was started with. The flags are by agent, as they were typed. */
export const TaskChoices = z.strictObject({
  agent: z.string().max(64),
  folder: z.string().max(LIMITS.folderLength),
  flags: z.record(z.string().max(64), z.string().max(LIMITS.commandBytes)),
  worktree: z.boolean(),
  base: z.string().max(200),
});
export type TaskChoices = z.infer<typeof TaskChoices>;

export const NodeState = z.enum(["starting", "live", "exited", "asleep", "ending", "unreachable"]);
export type NodeState = z.infer<typeof NodeState>;

export const CanvasNode = z.object({
  id: Id,
  projectId: Id,
  title: z.string(),
  frame: Frame,
  session: SessionRef,
  state: NodeState,
  /** A sentence on why it is exited, asleep or unreachable. */
  note: z.string().nullable(),
  /** Nothing automatic puts it to sleep. */
  pinned: z.boolean(),
  /** Who put it to sleep, when and why, and what that gave back. Null if its session ended some other way. */
  sleep: z
    .object({
      by: z.string(),
      reason: z.string(),
      at: z.number(),
      bytes: z.number().nullable(),
      /** Another machine on which it may still run, and whether a wake has said so. */
      leftOn: z.string().optional(),
      warned: z.boolean().optional(),
    })
    .nullable(),
  /** What a wake resumes. Null for a plain shell. An agent that has had no turn may have no id. */
  conversation: z.object({ agent: z.string(), label: z.string(), id: z.string().nullable() }).nullable(),
  /** There was no room for it when it was made, and its first wake starts its command. */
  isUnstarted: z.boolean(),
});
export type CanvasNode = z.infer<typeof CanvasNode>;

export const Workspace = z.object({
  /** In tab order, closed ones too. */
  projects: z.array(Project),
  nodes: z.array(CanvasNode),
  /** Where a new window starts. */
  lastActiveProjectId: Id.nullable(),
  /** What the first start has found is still to be shown. */
  isFirstStart: z.boolean(),
});
export type Workspace = z.infer<typeof Workspace>;
