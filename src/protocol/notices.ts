import { z } from "zod";
import { Id, MachineId, ProcessIdentity } from "./names.ts";

/** A remedy that Moorage applies on a yes, and never unasked. `action` is what its button says. */
export const Offer = z.object({
  /** Names what will be done, so that a late yes cannot land on another remedy for the same trouble. */
  id: z.string(),
  machine: MachineId,
  action: z.string(),
  /** It is right only for some users, so a yes to everything does not cover it. */
  optional: z.boolean().optional(),
  putsToSleep: z.boolean().optional(),
});
export type Offer = z.infer<typeof Offer>;

/** Something to tell the user once. It stays until it is dismissed, in any window, or stops being true. */
export const Notice = z.object({
  id: z.string(),
  title: z.string(),
  text: z.string(),
  /** It deserves a desktop notification. */
  urgent: z.boolean().optional(),
  offer: Offer.optional(),
  /** Nodes that the reaper put to sleep, to offer Wake for. */
  wake: z.array(z.object({ nodeId: Id, title: z.string() })).optional(),
  /** A process that grows fast. Dismissing the notice ignores that process from then on. */
  runaway: z
    .object({
      machine: MachineId,
      process: ProcessIdentity,
      nodeId: Id.nullable(),
      paused: z.boolean(),
      isStray: z.boolean(),
      /** What pausing it does besides, which a person must be told first. */
      pauseTerms: z.string().nullable(),
    })
    .optional(),
});
export type Notice = z.infer<typeof Notice>;
