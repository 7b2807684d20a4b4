import { z } from "zod";

/** One of the profiles in a home folder that several machines share. */
export const ProfileFacts = z.object({
  key: z.string(),
  /** Its machine's latest name. Null if that machine has opened it only with a version that did not say. */
  host: z.string().nullable(),
  folder: z.string(),
  /** Null if they could not be counted. */
  nodes: z.number().nullable(),
});
export type ProfileFacts = z.infer<typeof ProfileFacts>;
