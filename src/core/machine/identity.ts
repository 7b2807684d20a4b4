import { z } from "zod";

/** What tells this computer from others that share its home folder. */
export const Identity = z.object({
  /** A hash of the system's own id, which survives a new name. Null if it has none. */
  id: z.string().nullable(),
  /** The id is missing, or came with a container's image, and so says nothing about which machine this is. */
  isAnonymous: z.boolean(),
  host: z.string(),
  boot: z.string(),
  /** The same from a start to the next shutdown. Containers share their host's boot, but not this. */
  spell: z.string(),
  /** Hashes of the built-in network addresses, which a cloned disk does not bring along. */
  hardware: z.array(z.string()),
});
export type Identity = z.infer<typeof Identity>;
