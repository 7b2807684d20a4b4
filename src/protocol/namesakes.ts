import { groupBy } from "./collections.ts";
import { LOCAL } from "./places.ts";
import type { CanvasNode, Project } from "./workspace.ts";

/** A fact that may tell an item from the others that are still alike. Null goes without saying. */
type Fact<Item> = (item: Item, alike: Item[]) => string | null;

/**
 * The one way in which namesakes are told apart. An item that has none keeps its name. The others get those facts
 * in brackets that differ among them, and what is still alike then is numbered in its order.
 */
export function tellApart<Item>(
  items: Item[],
  nameOf: (item: Item) => string,
  facts: Fact<Item>[] = [],
): Map<Item, string> {
  const names = new Map<Item, string>();
  function settle(name: string, alike: Item[], said: string[], [fact, ...rest]: Fact<Item>[]): void {
    if (fact && alike.length > 1) {
      const groups = groupBy(alike, (item) => fact(item, alike));
      for (const [value, group] of groups)
        settle(name, group, value !== null && groups.size > 1 ? [...said, value] : said, rest);
      return;
    }
    const told = said.length > 0 ? `${name} (${said.join(", ")})` : name;
    for (const [index, item] of alike.entries())
      names.set(item, alike.length > 1 ? `${told} #${index + 1}` : told);
  }
  for (const [name, alike] of groupBy(items, nameOf)) settle(name, alike, [], facts);
  return names;
}

/** As little of its path as tells the folders apart: `work` for `~/work/app`, beside `~/play/app`. */
function differenceOf({ folder }: Project, alike: Project[]): string {
  const own = folder.split("/");
  const others = alike.flatMap((other) => (other.folder === folder ? [] : [other.folder.split("/")]));
  const depths = others.map((other) => own.findLastIndex((part, at) => other.at(at - own.length) !== part));
  const part = own.slice(Math.max(0, Math.min(...depths)), Math.max(...depths) + 1);
  return part.join("/") || folder;
}

/** `short` is for where its project is shown beside it. */
export type NodeName = { full: string; short: string };

/** What each project and node of one profile is called, by id. */
export type Names = { projects: Map<string, string>; nodes: Map<string, NodeName> };

export function namesOf(
  projects: Project[],
  nodes: Pick<CanvasNode, "id" | "projectId" | "title">[],
  nameOfMachine: (machine: string) => string,
): Names {
  const ofProjects = tellApart(projects, ({ name }) => name, [
    ({ machine }) => (machine === LOCAL ? null : nameOfMachine(machine)),
    differenceOf,
  ]);
  const names: Names = {
    projects: new Map([...ofProjects].map(([{ id }, name]) => [id, name])),
    nodes: new Map(),
  };
  for (const alike of groupBy(nodes, ({ title }) => title).values()) {
    const byProject = groupBy(alike, ({ projectId }) => projectId);
    for (const [projectId, own] of byProject) {
      const project = byProject.size > 1 && names.projects.get(projectId);
      for (const [{ id }, short] of tellApart(own, ({ title }) => title))
        names.nodes.set(id, { short, full: project ? `${short} in ${project}` : short });
    }
  }
  return names;
}
