import type { StateOf, Topic } from "../../../protocol/topics.ts";
import type { CanvasNode } from "../../../protocol/workspace.ts";
import { STATES } from "../topics.ts";
import type { Sight } from "./sight.ts";

const DOWN = "Its machine does not answer.";

/** Why a node sleeps or waits may name any other, such as the one that it made room for. */
function withoutReasons(node: CanvasNode): CanvasNode {
  const { state, note, sleep } = node;
  const asleep = "It was put to sleep.";
  return {
    ...node,
    note: note && (state === "exited" ? note : state === "unreachable" ? DOWN : asleep),
    sleep: sleep && { by: "Moorage or its owner", reason: asleep, at: sleep.at, bytes: sleep.bytes },
  };
}

type Confinement<Name extends Topic> = (sight: Sight, state: StateOf<Name>) => StateOf<Name>;

/** What a viewer gets of each topic. Null is nothing at all. */
export const VIEWED_TOPICS: { [Name in Topic]: Confinement<Name> | null } = {
  workspace(sight, { projects, nodes, lastActiveProjectId }) {
    const own = nodes.filter(({ projectId }) => sight.hasProject(projectId));
    return {
      projects: projects
        .filter(({ id }) => sight.hasProject(id))
        .map((project) => (sight.isWhole ? project : { ...project, open: true })),
      nodes: sight.isWhole ? own : own.map(withoutReasons),
      lastActiveProjectId: sight.hasProject(lastActiveProjectId) ? lastActiveProjectId : null,
      isFirstStart: false,
    };
  },
  sessions(sight, all) {
    const own = all.filter(({ projectId }) => sight.hasProject(projectId));
    const names = new Set(own.map(({ name }) => name));
    return own.map((status) => (names.has(status.parent ?? "") ? status : { ...status, parent: null }));
  },
  machines: (sight, all) =>
    all
      .filter(({ id }) => sight.hasMachine(id))
      .map((status) => ({ ...status, reason: status.reason && DOWN, reaperEntries: [] })),
  prompts: (sight, all) =>
    all
      .filter(({ nodeId }) => sight.hasNode(nodeId))
      .map((prompt) => (sight.isWhole ? prompt : { ...prompt, reason: null, place: null })),
  tokens: (sight, all) => Object.fromEntries(Object.entries(all).filter(([id]) => sight.hasProject(id))),
  memory: (sight, all) => Object.fromEntries(Object.entries(all).filter(([id]) => sight.hasMachine(id))),
  budgets: (_sight, all) => all,

  notices: null,
  settings: null,
  questions: null,
  forwards: null,
  ended: null,
  relays: null,
  guests: null,
};

const OF_WHOLE_MACHINES: Topic[] = ["memory", "budgets"];

export const maySubscribe = (sight: Sight, topic: Topic): boolean =>
  Boolean(VIEWED_TOPICS[topic]) && (sight.isWhole || !OF_WHOLE_MACHINES.includes(topic));

export function confined<Name extends Topic>(sight: Sight, topic: Name, state: StateOf<Name>): StateOf<Name> {
  const confine = VIEWED_TOPICS[topic];
  if (!confine || !maySubscribe(sight, topic)) throw new Error("A viewer may not see that.");
  return confine(sight, state);
}

/** A topic as that viewer has it now. */
export const viewed = <Name extends Topic>(sight: Sight, topic: Name): StateOf<Name> =>
  confined(sight, topic, STATES[topic](sight.core));
