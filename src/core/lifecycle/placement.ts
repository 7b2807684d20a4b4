import { posix } from "node:path";
import { LIMITS } from "../../protocol/limits.ts";
import type { Frame, Project } from "../../protocol/workspace.ts";
import { folderHolds } from "../machine/folders.ts";
import type { TerminalSize } from "../machine/machine.ts";
import type { Fleet } from "../sessions/handle.ts";
import type { Layout } from "../store/layout.ts";
import { newId } from "../support/ids.ts";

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
export function freeFrame(taken: Frame[]): Frame {
  for (let ring = 0; ; ring++) {
    for (let step = 0; step <= 2 * ring; step++) {
      const [column, row] = step < ring ? [ring, step] : [step - ring, ring];
      const frame = { x: column * (NODE.width + GAP), y: row * (NODE.height + GAP), ...NODE };
      if (!taken.some((other) => overlap(frame, other))) return frame;
    }
  }
}

export function nextTitle(layout: Layout, projectId: string, stem: string): string {
  const titles = new Set(layout.nodes(projectId).map(({ title }) => title));
  let number = 1;
  while (titles.has(`${stem} ${number}`)) number++;
  return `${stem} ${number}`;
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

/** The innermost project whose folder holds this one, and of two alike the open one. If there is none, a new one. */
export const projectFor = (parts: Parts, machine: string, folder: string): Project =>
  parts.layout
    .projects()
    .filter((project) => project.machine === machine && folderHolds(project.folder, folder))
    .sort((a, b) => b.folder.length - a.folder.length || Number(b.open) - Number(a.open))[0] ??
  createProject(parts, machine, folder);
