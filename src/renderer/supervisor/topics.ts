import { dequal } from "dequal/lite";
import { createStore } from "zustand";
import type { Client } from "../../protocol/client.ts";
import type { StateOf } from "../../protocol/topics.ts";
import type { Workspace } from "../../protocol/workspace.ts";
import { NOT_CONNECTED } from "./connection.ts";
import { idOf, type Status } from "./status.ts";

type Statuses = {
  loaded: boolean;
  /** False until this connection's first snapshot. */
  current: boolean;
  all: Status[];
  byNode: Map<string, Status>;
};

/** Reusing what did not change lets React skip all but the changed items. */
function keepUnchanged<Item extends { id: string }>(before: Item[], after: Item[]): Item[] {
  const earlier = new Map(before.map((item) => [item.id, item]));
  const merged = after.map((item) => {
    const old = earlier.get(item.id);
    return old && dequal(old, item) ? old : item;
  });
  return merged.length === before.length && merged.every((item, index) => item === before[index])
    ? before
    : merged;
}

const NO_GUESTS = { connected: [], cutOff: [] };

export type Topics = ReturnType<typeof createTopics>;

/** A store for each topic that the supervisor pushes. They outlast a connection. */
export const createTopics = () => ({
  workspace: createStore<Workspace & { loaded: boolean }>(() => ({
    loaded: false,
    projects: [],
    nodes: [],
    lastActiveProjectId: null,
    isFirstStart: false,
  })),
  statuses: createStore<Statuses>(() => ({ loaded: false, current: false, all: [], byNode: new Map() })),
  machines: createStore<StateOf<"machines">>(() => []),
  sshQuestions: createStore<StateOf<"questions">>(() => []),
  readings: createStore<StateOf<"memory">>(() => ({})),
  budgets: createStore<StateOf<"budgets">>(() => ({})),
  notices: createStore<StateOf<"notices">>(() => []),
  prompts: createStore<StateOf<"prompts">>(() => []),
  tokens: createStore<StateOf<"tokens">>(() => ({})),
  forwards: createStore<StateOf<"forwards">>(() => []),
  ended: createStore<StateOf<"ended">>(() => []),
  settings: createStore<StateOf<"settings"> | null>(() => null),
  /** Null until it is known. */
  relays: createStore<StateOf<"relays"> | null>(() => null),
  guests: createStore<StateOf<"guests">>(() => NO_GUESTS),
});

export function storeStatuses({ statuses }: Topics, fresh: Status[], flags: Partial<Statuses>): void {
  const all = keepUnchanged(statuses.getState().all, fresh);
  const byNode = new Map(all.flatMap((status) => (status.nodeId ? [[status.nodeId, status] as const] : [])));
  statuses.setState({ ...flags, all, byNode });
}

/** Without a supervisor, a figure would go stale unnoticed, and "working" would stay up for ever. */
export function forgetWhatGoesStale(topics: Topics, reason = NOT_CONNECTED): void {
  topics.guests.setState(NO_GUESTS, true);
  topics.sshQuestions.setState([], true);
  topics.budgets.setState({}, true);
  const unread = Object.entries(topics.readings.getState()).map(([machine, reading]) => [
    machine,
    { ...reading, memory: null, reason },
  ]);
  topics.readings.setState(Object.fromEntries(unread), true);
  const { all } = topics.statuses.getState();
  const unknown = all.map(
    (status): Status => ({ ...status, turn: status.turn && "unknown", memoryBytes: null }),
  );
  storeStatuses(topics, unknown, { current: false });
}

export const storeMachines = ({ machines }: Topics, all: StateOf<"machines">): void =>
  machines.setState((before) => keepUnchanged(before, all), true);

export const storeWorkspace = (
  { workspace }: Topics,
  { projects, nodes, ...rest }: Workspace,
  loaded = true,
) =>
  workspace.setState((before) => ({
    ...rest,
    loaded,
    projects: keepUnchanged(before.projects, projects),
    nodes: keepUnchanged(before.nodes, nodes),
  }));

/** Of the supervisor that this window came from. */
export function followOwnTopics(topics: Topics, client: Client): void {
  // This is the offer to answer ssh, so it comes before anything that may connect.
  client.subscribe("questions", (all) => topics.sshQuestions.setState(all, true));
  client.subscribe("machines", (all) => storeMachines(topics, all));
  // Before the workspace, with which the window is first drawn, so that it opens on the tab where it was left.
  client.subscribe("relays", (all) => topics.relays.setState(all, true));
  client.subscribe("workspace", (workspace) => storeWorkspace(topics, workspace));
  client.subscribe("forwards", (all) => topics.forwards.setState(all, true));
  followCommonTopics(topics, client);
  void client.closed.then(() => {
    topics.forwards.setState([], true);
    forgetWhatGoesStale(topics);
  });
}

/** Those that a relay's are stored just as they come, too. One that a viewer may not see never comes. */
export function followCommonTopics(topics: Topics, client: Client): void {
  client.subscribe("settings", (settings) => topics.settings.setState(settings, true));
  client.subscribe("memory", (readings) => topics.readings.setState(readings, true));
  client.subscribe("budgets", (budgets) => topics.budgets.setState(budgets, true));
  client.subscribe("notices", (all) => topics.notices.setState(all, true));
  client.subscribe("sessions", (sessions) => {
    const all = sessions.map((session) => ({ ...session, id: idOf(session.ref) }));
    storeStatuses(topics, all, { loaded: true, current: true });
  });
  client.subscribe("prompts", (all) => topics.prompts.setState((before) => keepUnchanged(before, all), true));
  client.subscribe("tokens", (all) => topics.tokens.setState(all, true));
  client.subscribe("ended", (all) => topics.ended.setState(all, true));
  client.subscribe("guests", (guests) => topics.guests.setState(guests, true));
}
