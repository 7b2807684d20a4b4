import { posix } from "node:path";
import { LIMITS } from "../../protocol/limits.ts";
import type { Frame, Project } from "../../protocol/workspace.ts";
import { checkoutsOf } from "../git/checkouts.ts";
import { folderHolds, resolveFolder } from "../machine/folders.ts";
import type { Machine, TerminalSize } from "../machine/machine.ts";
import type { Fleet } from "../sessions/handle.ts";
import type { Layout, StoredNode } from "../store/layout.ts";
import type { Resumption } from "../store/resumption.ts";
import { newId } from "../support/ids.ts";
import { newRun } from "../tmux/session-key.ts";

type Parts = { layout: Layout; machines: Fleet };

const NODE = { width: 720, height: 440 };
const GAP = 32;

/** A first guess, until a viewer tells the true size. */
export const cellsOf = ({ width, height }: Frame): TerminalSize => ({
  cols: Math.min(LIMITS.terminalCells, Math.max(20, Math.floor((width - 16) / 8))),
  rows: Math.min(LIMITS.terminalCells, Math.max(5, Math.floor((height - 48) / 17))),
});

const overlap = (a: Frame, b: Frame) =>
  a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;

/** The first empty cell of a grid that grows as a square, so that many nodes still fit one view. */
function freeFrame(taken: Frame[]): Frame {
  for (let ring = 0; ; ring++) {
    for (let step = 0; step <= 2 * ring; step++) {
      const [column, row] = step < ring ? [ring, step] : [step - ring, ring];
      const frame = { x: column * (NODE.width + GAP), y: row * (NODE.height + GAP), ...NODE };
      if (!taken.some((other) => overlap(frame, other))) return frame;
    }
  }
}

function nextTitle(layout: Layout, projectId: string, stem: string): string {
  const titles = new Set(layout.nodes(projectId).map(({ title }) => title));
  let number = 1;
  while (titles.has(`${stem} ${number}`)) number++;
  return `${stem} ${number}`;
}

/** Without a title, it gets its `stem` and a number. */
export type Draft = {
  folder: string;
  id?: string | undefined;
  title?: string | undefined;
  stem?: string;
  frame?: Frame | undefined;
  resumption?: Resumption;
};

export function draftNode({ layout, machines }: Parts, project: Project, wanted: Draft): StoredNode {
  if (layout.nodes().length >= LIMITS.nodes)
    throw new Error(`A profile holds at most ${LIMITS.nodes} nodes.`);
  const { id = newId(4), stem = "Terminal" } = wanted;
  const { socket } = machines.get(project.machine).machine;
  return {
    id,
    projectId: project.id,
    title: wanted.title ?? nextTitle(layout, project.id, stem),
    frame: wanted.frame ?? freeFrame(layout.nodes(project.id).map(({ frame }) => frame)),
    folder: wanted.folder,
    session: { machine: project.machine, socket, name: `nt-${id}`, run: newRun() },
    resumption: wanted.resumption ?? null,
    others: [],
    arrangement: null,
    environment: null,
    pinned: false,
    sleep: null,
  };
}

export function createProject(
  { layout, machines }: Parts,
  machine: string,
  folder: string,
  name?: string,
): Project {
  machines.remember(machine);
  const fallback = posix.basename(folder).trim().slice(0, LIMITS.titleLength) || folder;
  const project = { id: newId(6), name: name ?? fallback, machine, folder, open: true, viewport: null };
  layout.saveProject(project);
  return project;
}

/** A folder, and the top of the git repository that it is in if no project for the whole home folder should take that. */
type Site = { machine: string; folder: string; apart: { top: string; home: string } | null };

/** Without git, or an answer from it, a folder is in no repository. */
export async function siteOf(machine: Machine, folder: string): Promise<Site> {
  const [checkout] = await checkoutsOf(machine, [folder]).catch(() => []);
  const apart = checkout
    ? { top: checkout.top, home: await resolveFolder(machine, "~").catch(() => "/") }
    : null;
  // Dotfiles may make the home folder itself a repository.
  return { machine: machine.id, folder, apart: apart && !folderHolds(apart.top, apart.home) ? apart : null };
}

/**
 * The innermost project whose folder holds this one, and of two alike the open one. If there is none, a new one.
 * A project that holds the whole home folder takes no repository. A worktree of ours belongs where its repository does.
 */
export function projectFor(parts: Parts, { machine, folder: given, apart }: Site): Project {
  const projects = parts.layout.projects().filter((project) => project.machine === machine);
  const worktree = parts.layout.worktrees.holding(machine, given);
  const folder = worktree?.repository ?? given;
  return (
    projects.find(({ id }) => id === worktree?.projectId) ??
    projects
      .filter((project) => folderHolds(project.folder, folder))
      .filter((project) => !apart || !folderHolds(project.folder, apart.home))
      .sort((a, b) => b.folder.length - a.folder.length || Number(b.open) - Number(a.open))[0] ??
    createProject(parts, machine, worktree?.repository ?? apart?.top ?? given)
  );
}
