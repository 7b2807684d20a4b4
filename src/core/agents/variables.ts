import type { Place } from "../store/resumption.ts";
import type { Agent } from "./agent.ts";

/** In which the launcher tells the arguments of an agent that hides them. */
export const ARGUMENTS_VARIABLE = "MOORAGE_ARGUMENTS";

/** All that is ever read out of an agent's environment. The rest is only sealed. */
export const variablesToRead = (agents: Agent[]): string[] => [
  ...new Set([
    ...["HOME", "PWD", "PATH", ARGUMENTS_VARIABLE],
    ...agents.flatMap(({ integration }) => integration?.folders ?? []),
  ]),
];

export const pick = (variables: Record<string, string>, names: string[] = []): Record<string, string> =>
  Object.fromEntries(Object.entries(variables).filter(([name]) => names.includes(name)));

/** `PWD` is where it was started, even if it has changed folder since. */
export function placeOf(
  { integration }: Agent,
  all: Record<string, string>,
  currentFolder: string | null,
): Place | null {
  const folder = all.PWD?.startsWith("/") ? all.PWD : currentFolder;
  return all.HOME && folder ? { folder, home: all.HOME, variables: pick(all, integration?.folders) } : null;
}
