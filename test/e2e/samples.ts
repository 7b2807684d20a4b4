import type { Presence } from "../../src/protocol/agents.ts";
import type { ReplyOf } from "../../src/protocol/operations.ts";
import type { Outsider } from "../../src/protocol/outside.ts";
import { LOCAL } from "../../src/protocol/places.ts";
import type { Relay } from "../../src/protocol/relays.ts";
import type { Process, Session, Stray, Sweep } from "../../src/protocol/sessions.ts";
import type { SessionStatus } from "../../src/protocol/status.ts";
import type { StateOf } from "../../src/protocol/topics.ts";
import type { CanvasNode, Project } from "../../src/protocol/workspace.ts";
import { MB } from "../support/sandbox.ts";

export const GB = 1024 * MB;

const refOf = (id: string) =>
  ({ machine: LOCAL, socket: "node-terminal", name: `nt-${id}`, run: id }) as const;

export const project = (changes: Partial<Project> = {}): Project => ({
  id: "shop",
  name: "shop",
  machine: LOCAL,
  folder: "/srv/shop",
  open: true,
  viewport: { x: 24, y: 24, zoom: 1 },
  ...changes,
});

export const node = (id: string, changes: Partial<CanvasNode> = {}): CanvasNode => ({
  id,
  projectId: "shop",
  title: id,
  frame: { x: 0, y: 0, width: 560, height: 320 },
  session: refOf(id),
  state: "live",
  note: null,
  pinned: false,
  sleep: null,
  conversation: null,
  isUnstarted: false,
  ...changes,
});

export const workspace = (nodes: CanvasNode[], projects = [project()]): StateOf<"workspace"> => ({
  projects,
  nodes,
  lastActiveProjectId: null,
  isFirstStart: false,
});

export const relay = (changes: Partial<Relay> = {}): Relay => ({
  destination: "far",
  machine: "me@far",
  label: "me@far",
  seenAt: Date.now(),
  projects: [],
  shown: {},
  link: "up",
  reason: null,
  ...changes,
});

export const session = (id: string, changes: Partial<Session> = {}): Session => ({
  name: `nt-${id}`,
  socket: "node-terminal",
  ref: refOf(id),
  title: id,
  project: "shop",
  claim: "node",
  nodeId: id,
  attached: false,
  exited: false,
  memoryBytes: 100 * MB,
  rssBytes: 150 * MB,
  swapBytes: 0,
  childCount: 1,
  busy: true,
  lastActiveAt: null,
  agent: null,
  turn: null,
  ports: [],
  processes: [],
  sharedServices: [],
  verdict: { action: "keep", reason: "It is being watched." },
  sleepRefusal: null,
  ...changes,
});

export const presence = (changes: Partial<Presence> = {}): Presence => ({
  name: "claude",
  label: "Claude Code",
  pid: 100,
  conversation: "talk-1",
  unresumable: null,
  ...changes,
});

/** It has an agent if it has a turn. */
export const status = (id: string, changes: Partial<SessionStatus> = {}): SessionStatus => ({
  name: `nt-${id}`,
  ref: refOf(id),
  title: id,
  project: "shop",
  projectId: "shop",
  claim: "node",
  nodeId: id,
  agent: changes.turn ? presence() : null,
  turn: null,
  lastActiveAt: null,
  memoryBytes: 100 * MB,
  machine: "workstation",
  asleep: false,
  exited: false,
  watched: false,
  unread: null,
  finishing: false,
  ...{ crashedAt: null, queued: 0, workingSince: null, worktree: null },
  ...{ task: null, gist: null, tokens: null, branch: null, changes: null },
  ...changes,
});

export const member = (pid: number, changes: Partial<Process> = {}): Process => ({
  boot: "boot",
  pid,
  start: pid,
  parentPid: 1,
  command: `job ${pid}`,
  program: "job",
  memoryBytes: 10 * MB,
  startedAt: 0,
  ports: [],
  leftTree: false,
  doubt: null,
  ...changes,
});

export const stray = (pid: number, changes: Partial<Stray> = {}): Stray => ({
  ...member(pid),
  session: "nt-gone",
  title: null,
  run: "gone",
  ours: true,
  ...changes,
});

export const outsider = (pid: number, changes: Partial<Outsider> = {}): Outsider => ({
  ...{ boot: "boot", pid, start: pid, kind: "agent", agent: "claude", label: "Claude Code" },
  ...{ task: `Task ${pid}`, folder: "/srv/shop", where: "iTerm2", turn: "idle", conversation: `talk-${pid}` },
  ...{
    lastActiveAt: 0,
    memoryBytes: 400 * MB,
    isScreenSeen: false,
    hasShell: true,
    importable: true,
    reason: null,
  },
  ...changes,
});

export const unclaimed = { title: null, project: null, claim: "orphan", nodeId: null } as const;

export const sweep = (
  sessions: Session[],
  warnings: string[] = [],
  changes: Partial<Sweep> = {},
): ReplyOf<"machine.sweep"> => ({
  ok: true,
  machine: "workstation",
  memory: null,
  pressure: null,
  sessions,
  strays: [],
  services: [],
  outside: [],
  breakdown: null,
  warnings,
  sweptAt: 0,
  ...changes,
});

/** A machine of 32 GB with that fraction in use, or with no reading. */
export const memoryAt = (used: number | null): StateOf<"memory"> => ({
  [LOCAL]: {
    label: "workstation",
    memory:
      used === null
        ? null
        : { totalBytes: 32 * GB, availableBytes: 32 * GB * (1 - used), swap: null, limited: false },
    reason: used === null ? "vm_stat did not answer." : null,
    readAt: 0,
  },
});
