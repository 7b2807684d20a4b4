import { plural } from "../../protocol/format.ts";
import type { RunId } from "../../protocol/names.ts";
import type { RunningAgent } from "../agents/running-agent.ts";
import { type Fleet, inSessionQueue, type MachineHandle } from "../sessions/handle.ts";
import type { NodeStates } from "../sessions/node-states.ts";
import type { Layout, StoredNode } from "../store/layout.ts";
import type { Resumption } from "../store/resumption.ts";
import type { Store } from "../store/store.ts";
import type { TmuxSession } from "../tmux/session.ts";

type Report = (task: string, error: unknown) => void;

/** Enough to know a terminal again after a reboot. A sleep saves all of it. */
const SAVED_LINES = 2000;

/** An agent that is still opening the conversation that it was given has not left it. */
export function resumptionOf(running: RunningAgent, { resumption }: StoredNode): Resumption | null {
  const isStillResuming =
    running.turn === "unknown" &&
    !running.conversation &&
    running.found.args.includes(resumption?.conversation ?? "\0");
  return isStillResuming ? resumption : running.resumption;
}

/** Stores how to resume each node's agent as soon as that is known, and whenever it changes. */
export function rememberAgents(
  { layout, states, report }: { layout: Layout; states: NodeStates; report: Report },
  { machine, tracker }: MachineHandle,
): void {
  const update = (session: TmuxSession, decide: (node: StoredNode) => Resumption | null) => {
    const node = layout.nodeOf({ ...session, machine: machine.id });
    if (!node || states.isChanging(node.id)) return;
    try {
      layout.setResumption(node.id, decide(node));
    } catch (error) {
      // Sleep writes it again, and refuses if it cannot.
      report("storing a conversation", error);
    }
  };
  tracker.changed.listen((session) =>
    update(session, (node) => {
      const running = tracker.agentOf(session.run);
      return running ? resumptionOf(running, node) : node.resumption;
    }),
  );
  tracker.vacated.listen((session) => update(session, () => null));
}

/** Saves what a node shows, and where its shell is. */
export async function saveScreen(
  { layout, screens }: Pick<Store, "layout" | "screens">,
  { tmux }: MachineHandle,
  nodeId: string,
  session: TmuxSession,
  lines: number | "all",
): Promise<void> {
  const [text, folder] = await Promise.all([
    tmux.history(session, { lines, colours: true }),
    tmux.currentFolder(session),
  ]);
  await screens.save(nodeId, text);
  const node = layout.node(nodeId);
  if (folder && folder !== node.folder) layout.saveNodes({ ...node, folder });
}

/** Keeps each node's screen for after a reboot: at the end of every turn, and now and then for the rest. */
export function keepScreens(
  parts: Pick<Store, "layout" | "screens"> & { machines: Fleet; states: NodeStates; report: Report },
): () => Promise<void> {
  const { layout, machines, states, report } = parts;
  const savedAtOutput = new Map<string, number>();
  const save = async (nodeId: string) => {
    const node = layout.nodes().find(({ id }) => id === nodeId);
    const session = node && !states.isChanging(nodeId) && states.sessionOf(node);
    if (!session) return;
    savedAtOutput.set(nodeId, session.lastOutputAt);
    const handle = machines.get(node.session.machine);
    const saving = () => saveScreen(parts, handle, nodeId, session, SAVED_LINES);
    await inSessionQueue(handle, node.session, saving).catch((error) => report("saving a screen", error));
  };
  machines.onEach(({ machine, tracker }) => {
    tracker.turned.listen(({ session, to }) => {
      const node = layout.nodeOf({ ...session, machine: machine.id });
      if (node && to === "idle") void save(node.id);
    });
  });
  return async () => {
    for (const node of layout.nodes()) {
      const session = states.sessionOf(node);
      if (session && session.lastOutputAt !== savedAtOutput.get(node.id)) await save(node.id);
    }
  };
}

/** Sessions that vanish together, as when their server dies, are one line in the log. */
export function logLosses(
  { layout, log, states, report }: Pick<Store, "layout" | "log"> & { states: NodeStates; report: Report },
  { machine, observer }: MachineHandle,
): void {
  let living = new Set<RunId>();
  observer.listed.listen(() => {
    const nodes = layout.nodesOn(machine.id);
    const isAsleep = (node: StoredNode) => states.of(node).state === "asleep";
    const lost = nodes.filter((node) => living.has(node.session.run) && !node.sleep && isAsleep(node));
    const mayLive = (node: StoredNode) =>
      states.sessionOf(node) ?? (living.has(node.session.run) && !isAsleep(node));
    living = new Set(nodes.filter(mayLive).map(({ session }) => session.run));
    const [first, more] = lost;
    if (!first) return;
    const what = more
      ? { name: plural(lost.length, "session"), title: null }
      : { name: first.session.name, title: first.title };
    const cause = { by: "something outside Moorage", reason: "tmux no longer has it." };
    try {
      log.add({ ...what, ...cause, action: "lost", machine: machine.id, bytes: null });
    } catch (error) {
      report("the log", error);
    }
  });
}
