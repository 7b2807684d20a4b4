import { z } from "zod";
import { LIMITS } from "./limits.ts";
import { SOCKETS } from "./places.ts";

export const Socket = z.enum(SOCKETS);
export type Socket = z.infer<typeof Socket>;

export const Id = z.string().regex(/^[A-Za-z0-9_-]{1,64}$/, "is not an id");
export const MachineId = z.string().min(1).max(500);
export const SessionName = z.string().min(1, "is empty").max(500);

export const Title = z
  .string()
  .trim()
  .min(1, "is empty")
  .max(LIMITS.titleLength, `is longer than ${LIMITS.titleLength} characters`);

/** An absolute path, or one that starts with `~`. */
export const Folder = z
  .string()
  .min(1, "is empty")
  .max(LIMITS.folderLength, `is longer than ${LIMITS.folderLength} characters`)
  .refine((path) => !path.includes("\0"), "holds a NUL character");

/** One life of a session, from its start or wake to its end. It is only ever compared. */
export const RunId = z.string().min(1).max(100).brand<"RunId">();
export type RunId = z.infer<typeof RunId>;

/** A request carries the run, so that a stale dialog cannot take a namesake. */
export const SessionRef = z.strictObject({
  machine: MachineId,
  socket: Socket,
  name: SessionName,
  run: RunId,
});
export type SessionRef = z.infer<typeof SessionRef>;

/** A pid alone may be reused. `start` is in the machine's own unit, and only ever compared. */
export const ProcessIdentity = z.object({
  boot: z.string().min(1).max(100),
  pid: z.int().positive(),
  start: z.number(),
});
export type ProcessIdentity = z.infer<typeof ProcessIdentity>;
