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

export const nameOf = ({ host }: ProfileFacts): string => host ?? "another machine";

export const takeoverTerms = (profile: ProfileFacts): string =>
  `Taking it over moves its projects and nodes here, beside yours. Agents that still run on ${nameOf(profile)} go on running there, and waking one here would start a second copy.`;
