import { z } from "zod";
import { Id, MachineId } from "./names.ts";

/** What `ssh` takes: an alias, `user@host` or `ssh://user@host:port`. */
export const Destination = z
  .string()
  .trim()
  .min(1, "is empty")
  .max(255, "is longer than 255 characters")
  .regex(/^(?!-)[^\s\p{Cc}]*$/u, "must be one word, such as an alias, user@host or ssh://user@host:port");

/**
 * `blip`: silent for a few seconds, and treated as up. `reconnecting`: lost, and tried again by itself.
 * `failed`: refused, and tried again only when asked. `off`: not needed, or disconnected on purpose.
 */
export const LinkState = z.enum(["off", "connecting", "up", "blip", "reconnecting", "failed"]);
export type LinkState = z.infer<typeof LinkState>;

export const MachineStatus = z.object({
  id: MachineId,
  label: z.string(),
  /** Null for the machine that the supervisor runs on, whose link is always up. */
  destination: z.string().nullable(),
  link: LinkState,
  /** Why the link is down, as a sentence. */
  reason: z.string().nullable(),
  /** The entries of the setting `reaper.machines` that name it. */
  reaperEntries: z.array(z.string()),
});
export type MachineStatus = z.infer<typeof MachineStatus>;

/** Something that ssh asks. `confirm` takes "yes", and a `notice` takes no answer and goes by itself. */
export const Question = z.object({
  id: Id,
  /** The machine's label. */
  machine: z.string(),
  kind: z.enum(["secret", "confirm", "notice"]),
  prompt: z.string(),
});
export type Question = z.infer<typeof Question>;
