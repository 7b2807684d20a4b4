import { indexBy } from "../../../protocol/collections.ts";
import { sumTokens } from "../../../protocol/tokens.ts";
import { TokenFigure } from "../../parts/figures.tsx";
import { useInEachScope, useScopes } from "../../window/context.tsx";
import { sideOf, useJoinedMachines } from "../../window/joined-machines.ts";
import type { ListedProject } from "../../window/joined-projects.ts";

/** A project that two relays to one Moorage both show is counted once. */
export function ProjectTokens({ projects }: { projects: ListedProject[] }) {
  const scopes = useScopes(({ all }) => all);
  const tokens = useInEachScope(({ supervisor }) => supervisor.tokens);
  const machineOf = new Map(
    useJoinedMachines().flatMap((sides) => sides.map(({ key }) => [key, sides[0]?.key])),
  );
  const told = projects.flatMap(({ scope, project: { id, machine } }) => {
    const [own, { key }] = [tokens[scopes.indexOf(scope)]?.[id], sideOf(scope, machine)];
    return own ? { own, sameProjectKey: `${machineOf.get(key) ?? key} ${id}` } : [];
  });
  const counted = [...indexBy(told, ({ sameProjectKey }) => sameProjectKey).values()];
  return <TokenFigure tokens={counted.length > 0 ? sumTokens(counted.map(({ own }) => own)) : null} />;
}
