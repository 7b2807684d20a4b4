import { isDeepStrictEqual } from "node:util";
import type { z } from "zod";
import { indexBy } from "../../protocol/collections.ts";
import type { RunId, SessionRef } from "../../protocol/names.ts";
import { type Names, namesOf } from "../../protocol/namesakes.ts";
import type { CanvasNode, Frame, Project } from "../../protocol/workspace.ts";
import type { Sealed } from "../machine/vault.ts";
import { Announcer } from "../support/announcer.ts";
import { type Clock, systemClock } from "../support/clock.ts";
import type { Arrangement } from "../tmux/arrangement.ts";
import { EndedStore } from "./ended.ts";
import { mergeProfile } from "./merge.ts";
import type { Resumption } from "./resumption.ts";
import { Routes } from "./routes.ts";
import type { Database } from "./sqlite.ts";
import { WorktreeStore } from "./worktrees.ts";

export type StoredNode = {
  id: string;
  projectId: string;
  title: string;
  frame: Frame;
  /** Where a new run starts. */
  folder: string;
  /** Its latest run. */
  session: SessionRef;
  /** How to resume the agent that runs in it, or ran last. */
  resumption: Resumption | null;
  /** The same for the agents in its other panes. */
  others: Resumption[];
  /** Null for a single pane. */
  arrangement: Arrangement | null;
  /** What its shells begin with: that of whoever asked for it. */
  environment: Sealed | null;
  pinned: boolean;
  sleep: CanvasNode["sleep"];
};

export const resumptionsOf = ({ resumption, others }: StoredNode): Resumption[] =>
  resumption ? [resumption, ...others] : [];

/** `set` throws if the value reached memory but not the disk. */
export type Kept<Value> = { get(): Value; set(value: Value): void };

type ProjectRow = Omit<Project, "open" | "viewport"> & { open: number; viewport: string | null };
type NodeRow = Pick<StoredNode, "id" | "projectId" | "title" | "folder" | "environment"> &
  SessionRef &
  Record<"frame" | "resumption" | "others" | "arrangement" | "sleep", string | null> & { pinned: number };
type Contents = {
  projects: Map<string, Project>;
  nodes: Map<string, StoredNode>;
  byRun: Map<RunId, StoredNode>;
};

const toJson = (value: object | null) => value && JSON.stringify(value);
const fromJson = (text: string | null) => JSON.parse(text ?? "null");

/** Projects and nodes, and the conversations that they had. Reads come from memory, which is safe because nobody else writes. */
export class Layout {
  readonly changed = new Announcer();
  readonly metaChanged = new Announcer();
  readonly discarded = new Announcer();
  readonly merged = new Announcer();
  readonly profileId: string;
  readonly ended: EndedStore;
  readonly worktrees: WorktreeStore;
  readonly #database: Database;
  #cached: Contents | null = null;
  #names: Names | null = null;

  constructor(database: Database, clock: Clock = systemClock) {
    this.ended = new EndedStore(database, clock);
    this.worktrees = new WorktreeStore(database);
    this.#database = database;
    this.profileId = this.meta("profile") ?? "";
    this.changed.listen(() => {
      this.#names = null;
    });
  }

  projects(): Project[] {
    return [...this.#contents().projects.values()];
  }

  project(id: string): Project {
    const project = this.#contents().projects.get(id);
    if (!project) throw new Error("That project no longer exists.");
    return project;
  }

  nodes(projectId?: string): StoredNode[] {
    return [...this.#contents().nodes.values()].filter((node) => !projectId || node.projectId === projectId);
  }

  nodesOn(machine: string): StoredNode[] {
    return this.nodes().filter(({ session }) => session.machine === machine);
  }

  findNode(id: string | null): StoredNode | null {
    return this.#contents().nodes.get(id ?? "") ?? null;
  }

  node(id: string): StoredNode {
    const node = this.findNode(id);
    if (!node) throw new Error("That node no longer exists.");
    return node;
  }

  nodeOf({ machine, socket, run }: Omit<SessionRef, "name">): StoredNode | null {
    const node = this.#contents().byRun.get(run);
    return node?.session.machine === machine && node.session.socket === socket ? node : null;
  }

  /** Its title, with what tells it from its namesakes. */
  nameOf({ id, title }: StoredNode): string {
    return this.#currentNames().nodes.get(id)?.full ?? title;
  }

  /** For a refusal, which a window or a command may show: a node's name for people, and the one that commands take. */
  mention(ref: SessionRef): string {
    const node = this.nodeOf(ref);
    return node ? `“${this.nameOf(node)}” (${ref.name})` : ref.name;
  }

  nameOfProject(id: string): string {
    return this.#currentNames().projects.get(id) ?? this.project(id).name;
  }

  meta(key: string): string | null {
    return (
      this.#database.prepare<[string], string>("SELECT value FROM meta WHERE key = ?").pluck().get(key) ??
      null
    );
  }

  setMeta(key: string, value: string): void {
    this.#write("INSERT OR REPLACE INTO meta VALUES (@key, @value)", [{ key, value }]);
    this.metaChanged.announce();
  }

  /** A value that is kept as JSON among the meta data. */
  kept<Value>(key: string, schema: z.ZodType<Value>, initial: Value): Kept<Value> {
    let value = schema.safeParse(JSON.parse(this.meta(key) ?? "null")).data ?? initial;
    return {
      get: () => value,
      set: (next) => {
        if (isDeepStrictEqual(value, next)) return;
        value = next;
        this.setMeta(key, JSON.stringify(next));
      },
    };
  }

  saveProject(project: Project): void {
    this.#write(
      `INSERT INTO projects VALUES (@id, @name, @machine, @folder, @open, @viewport)
       ON CONFLICT DO UPDATE SET name = @name, open = @open, viewport = @viewport`,
      [{ ...project, open: Number(project.open), viewport: toJson(project.viewport) }],
    );
    this.#readProjects();
  }

  removeProject(id: string): void {
    this.#write("DELETE FROM projects WHERE id = @id", [{ id }]);
    this.#readProjects();
  }

  saveNodes(...nodes: StoredNode[]): void {
    this.#write(
      `INSERT INTO nodes (id, project_id, title, frame, folder, machine, socket, name, run, resumption, sleep, pinned,
         others, arrangement, environment)
       VALUES (@id, @projectId, @title, @frame, @folder, @machine, @socket, @name, @run, @resumption, @sleep, @pinned,
         @others, @arrangement, @environment)
       ON CONFLICT (id) DO UPDATE SET title = @title, frame = @frame, folder = @folder, run = @run,
         resumption = @resumption, sleep = @sleep, pinned = @pinned, others = @others, arrangement = @arrangement,
         environment = @environment`,
      nodes.map(({ session, frame, resumption, others, arrangement, sleep, pinned, ...node }) => ({
        ...node,
        ...session,
        frame: toJson(frame),
        resumption: toJson(resumption),
        others: toJson(others),
        arrangement: toJson(arrangement),
        sleep: toJson(sleep),
        pinned: Number(pinned),
      })),
    );
    this.#readNodes(nodes.map(({ id }) => id));
  }

  /** A conversation that it leaves is kept among the recently ended, so that no id is ever simply dropped. */
  setResumptions(id: string, resumptions: Resumption[]): void {
    const node = this.node(id);
    if (isDeepStrictEqual(resumptionsOf(node), resumptions)) return;
    const kept = resumptions.map(({ conversation }) => conversation);
    this.#archive(
      node,
      resumptionsOf(node).filter(({ conversation }) => !kept.includes(conversation)),
    );
    const [resumption = null, ...others] = resumptions;
    this.saveNodes({ ...node, resumption, others });
  }

  endNode(id: string): void {
    const node = this.node(id);
    this.#archive(node, resumptionsOf(node));
    this.discardNode(id);
  }

  /** For a node that never ran, and so has no conversation to keep. */
  discardNode(id: string): void {
    this.ended.forgetSecretsOf(id);
    this.#write("DELETE FROM nodes WHERE id = @id", [{ id }]);
    this.#readNodes([id]);
    this.discarded.announce();
  }

  merge(other: Layout): void {
    mergeProfile(other.#database, this.#database);
    this.#cached = null;
    this.worktrees.changed.announce();
    this.merged.announce();
    this.changed.announce();
    this.ended.changed.announce();
  }

  #archive({ id, session, title, projectId }: StoredNode, resumptions: Resumption[]): void {
    const entry = { machine: session.machine, title, project: this.nameOfProject(projectId) };
    for (const { conversation, slot, ...rest } of resumptions)
      if (conversation) this.ended.add({ ...entry, nodeId: id, resumption: { ...rest, conversation } });
  }

  #currentNames(): Names {
    const nameOfMachine = (machine: string) =>
      new Routes(this.#database).all().find(({ id }) => id === machine)?.label ?? machine;
    this.#names ??= namesOf(this.projects(), this.nodes(), nameOfMachine);
    return this.#names;
  }

  #write(sql: string, rows: object[]): void {
    const statement = this.#database.prepare(sql);
    this.#database.transaction(() => {
      for (const row of rows) statement.run(row);
    })();
  }

  #readProjects(): void {
    this.#contents().projects = readProjects(this.#database);
    this.changed.announce();
  }

  /** These alone, so that a write costs no more among thousands of nodes. */
  #readNodes(ids: string[]): void {
    const { nodes, byRun } = this.#contents();
    const stored = indexBy(readNodes(this.#database, ids), ({ id }) => id);
    for (const id of ids) {
      const [before, node] = [nodes.get(id), stored.get(id)];
      if (before) byRun.delete(before.session.run);
      if (node) byRun.set(node.session.run, node);
      if (node) nodes.set(id, node);
      else nodes.delete(id);
    }
    this.changed.announce();
  }

  #contents(): Contents {
    if (this.#cached) return this.#cached;
    const nodes = readNodes(this.#database);
    this.#cached = {
      projects: readProjects(this.#database),
      nodes: indexBy(nodes, ({ id }) => id),
      byRun: indexBy(nodes, ({ session }) => session.run),
    };
    return this.#cached;
  }
}

function readProjects(database: Database): Map<string, Project> {
  const rows = database.prepare<[], ProjectRow>("SELECT * FROM projects ORDER BY rowid").all();
  const projects = rows.map((row) => ({ ...row, open: row.open === 1, viewport: fromJson(row.viewport) }));
  return indexBy(projects, ({ id }) => id);
}

function readNodes(database: Database, ids?: string[]): StoredNode[] {
  return database
    .prepare<string[], NodeRow>(
      `SELECT id, project_id AS projectId, title, frame, folder, machine, socket, name, run,
         resumption, others, arrangement, environment, sleep, pinned
       FROM nodes ${ids ? "WHERE id IN (SELECT value FROM json_each(?))" : "ORDER BY rowid"}`,
    )
    .all(...(ids ? [JSON.stringify(ids)] : []))
    .map(({ machine, socket, name, run, frame, ...node }) => ({
      ...node,
      frame: fromJson(frame),
      resumption: fromJson(node.resumption),
      others: fromJson(node.others),
      arrangement: fromJson(node.arrangement),
      sleep: fromJson(node.sleep),
      pinned: node.pinned === 1,
      session: { machine, socket, name, run },
    }));
}
