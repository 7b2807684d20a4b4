import { dequal } from "dequal/lite";
import { createStore } from "zustand";
import { type NodeName, namesOf, tellApart } from "../../protocol/namesakes.ts";
import type { CanvasNode, Project } from "../../protocol/workspace.ts";
import { isRemote } from "./machines.ts";
import { idOf, type Status, type Titled, titleOf } from "./status.ts";
import type { Topics } from "./topics.ts";

export type Named = Titled | Pick<CanvasNode, "id" | "title">;
type Tables = {
  projects: Record<string, string>;
  /** By the id of a node, and by that of a session. */
  sessions: Record<string, NodeName & { projectId: string | null }>;
};

function tablesOf(topics: Topics, nameOfMachine: (machine: string) => string): Tables {
  const { projects, nodes } = topics.workspace.getState();
  const names = namesOf(projects, nodes, nameOfMachine);
  const tables: Tables = { projects: Object.fromEntries(names.projects), sessions: {} };
  for (const { id, projectId } of nodes) {
    const name = names.nodes.get(id);
    if (name) tables.sessions[id] = { ...name, projectId };
  }

  const { all } = topics.statuses.getState();
  for (const { id, nodeId } of all) {
    const name = nodeId && tables.sessions[nodeId];
    if (name) tables.sessions[id] = name;
  }
  if (all.every(({ nodeId }) => nodeId)) return tables;
  const told = tellApart<Status>(all, titleOf, [
    ({ ref }) => (isRemote(ref.machine) ? nameOfMachine(ref.machine) : null),
    ({ ref }) => ref.socket,
    ({ ref }) => ref.name,
  ]);
  for (const [{ id, nodeId }, name] of told)
    if (!nodeId) tables.sessions[id] = { full: name, short: name, projectId: null };
  return tables;
}

/** A session that is no longer listed goes by the title that it had. */
function readerOf({ projects, sessions }: Tables) {
  const find = (named: Named) => sessions["ref" in named ? idOf(named.ref) : named.id];
  const plain = (named: Named) => ("ref" in named ? titleOf(named) : named.title);
  return {
    of: (named: Named) => find(named)?.full ?? plain(named),
    /** For where its project is shown too. */
    short: (named: Named) => find(named)?.short ?? plain(named),
    project: ({ id, name }: Project) => projects[id] ?? name,
    projectOf: (named: Named & { project?: string | null }) =>
      projects[find(named)?.projectId ?? ""] ?? named.project ?? null,
  };
}

export type Names = ReturnType<typeof readerOf>;

/** What every screen calls one supervisor's sessions and projects. It changes only when a name does. */
export function createNames(topics: Topics, nameOfMachine: (machine: string) => string) {
  let tables = tablesOf(topics, nameOfMachine);
  const names = createStore<Names>(() => readerOf(tables));
  function update() {
    const fresh = tablesOf(topics, nameOfMachine);
    if (dequal(fresh, tables)) return;
    tables = fresh;
    names.setState(readerOf(fresh), true);
  }
  for (const store of [topics.workspace, topics.statuses, topics.machines]) store.subscribe(update);
  return names;
}
