import type { Settings } from "../../protocol/settings.ts";

/** What an agent asks for, if it could harm somebody else's work. `starters` are those of the nodes that it would touch. */
export type Deed =
  { kind: "answer" } | { kind: "touch"; starters: (string | null)[] } | { kind: "touch any" };

/** Why that agent may not do it. This is a guard against mistakes: an agent that has a shell can get round it. */
export function whyNotDelegated(agent: string, deed: Deed, settings: Settings): string | null {
  if (deed.kind === "answer")
    return settings["delegation.answer"]
      ? null
      : 'An agent may not answer another agent\'s question. Ask your user to answer it, or to allow that with the setting "delegation.answer".';
  const isOwn = deed.kind === "touch" && deed.starters.every((starter) => starter === agent);
  return isOwn || settings["delegation.reach"] === "all"
    ? null
    : 'An agent may prompt, sleep and end only the nodes that it started. Ask your user to do this, or to allow it with the setting "delegation.reach".';
}
