import { z } from "zod";
import { MachineId, SessionRef } from "./names.ts";

export const Port = z.int().min(1).max(65_535);

/** A port of another machine that answers on the loopback of the supervisor's. */
export const Forward = z.object({
  machine: MachineId,
  /** What `ssh` is given for that machine. */
  destination: z.string(),
  port: Port,
  localPort: Port,
  /** The session that it was asked for from, or that listened then. It may have ended since. */
  session: SessionRef.nullable(),
  /** Why it carries nothing just now, as a sentence. */
  trouble: z.string().nullable(),
});
export type Forward = z.infer<typeof Forward>;
