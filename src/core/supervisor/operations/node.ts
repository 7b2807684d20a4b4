import { stripVTControlCharacters } from "node:util";
import PQueue from "p-queue";
import { groupBy } from "../../../protocol/collections.ts";
import { occurrences } from "../../../protocol/find.ts";
import { attempt } from "../../../protocol/reply.ts";
import { rename } from "../../lifecycle/tasks/titles.ts";
import type { StoredNode } from "../../store/layout.ts";
import { newId } from "../../support/ids.ts";
import type { Pane } from "../../tmux/session.ts";
import { wayOf } from "../callers.ts";
import type { Core } from "../core.ts";
import { createNode } from "../create-node.ts";
import type { Handlers } from "../dispatcher.ts";

/** A history can be megabytes. */
const HISTORIES_AT_ONCE = 4;

function find({ layout, machines, states }: Core, nodeId: string) {
  const node = layout.node(nodeId);
  return { node, handle: machines.get(node.session.machine), session: states.sessionOf(node) };
}

function running(core: Core, nodeId: string) {
  const { handle, session } = find(core, nodeId);
  if (!session) throw new Error("Its session is not running.");
  return { tmux: handle.tmux, session };
}

async function historyOf(core: Core, nodeId: string): Promise<string> {
  const { node, handle, session } = find(core, nodeId);
  if (session) {
    const read = ({ id }: Pane) =>
      handle.tmux.scrollback(session, { lines: "all", colours: false, paneId: id });
    return (await Promise.all(session.panes.map(read))).map(({ text }) => text).join("\n");
  }
  const { state, note } = core.states.of(node);
  if (state === "unreachable") throw new Error(note ?? "It is unreachable.");
  return stripVTControlCharacters((await core.screens.read(nodeId)) ?? "");
}

export const handlers: Handlers<"node"> = {
  "node.create": (core, { id = newId(4), ...input }, caller) =>
    core.machines.local.queue.run(`node ${id}`, () => createNode(core, { ...input, id }, caller)),

  async "node.rename"(core, { nodeId, title }) {
    const { handle } = find(core, nodeId);
    core.marks.set(nodeId, { isUntitled: false });
    await rename(core, handle, nodeId, title);
  },

  "node.move": ({ layout }, { moves }) =>
    layout.saveNodes(...moves.map(({ nodeId, frame }) => ({ ...layout.node(nodeId), frame }))),

  "node.restore": ({ undo }, { nodeId }, { cause }) => undo.restore(nodeId, cause),

  "node.dismissCrash"(core, { nodeId }) {
    const { node, handle } = find(core, nodeId);
    core.turnEnds.dismissCrash(handle, node);
  },

  "node.pin": ({ layout }, { nodeId, pinned }) => layout.saveNodes({ ...layout.node(nodeId), pinned }),

  async "node.wake"(core, { nodeId, force, ...how }, caller) {
    const { node, handle } = find(core, nodeId);
    return {
      name: node.session.name,
      warnings: await core.wakes.wakeForUse(handle, nodeId, {
        ...how,
        by: caller.cause.by,
        way: wayOf(caller, force),
      }),
    };
  },

  async "node.wakeAll"({ layout, machines, states, wakes }, { nodeIds }, { cause }) {
    const asleep = layout
      .nodes()
      .filter((node) => nodeIds.includes(node.id) && states.of(node).state === "asleep");
    const outcomes = await Promise.all(
      [...groupBy(asleep, ({ session }) => session.machine)].map(([machine, nodes]) =>
        wakes.wakeAll(machines.get(machine), nodes, cause.by),
      ),
    );
    const woken = outcomes.reduce((sum, outcome) => sum + outcome.woken, 0);
    return { woken, left: asleep.length - woken, reasons: outcomes.flatMap(({ reasons }) => reasons) };
  },

  async "node.screen"(core, { nodeId, lines }) {
    const { handle, session } = find(core, nodeId);
    const text = session
      ? await handle.tmux.history(session, { lines, colours: true })
      : await core.screens.read(nodeId);
    return { text: text?.split("\n").slice(-lines).join("\n") ?? null };
  },

  async "node.panes"(core, { nodeId }) {
    const { tmux, session } = running(core, nodeId);
    return { panes: await tmux.shownPanes(session) };
  },

  async "node.history"(core, { nodeId, paneId, lines, length = Number.POSITIVE_INFINITY }) {
    const { tmux, session } = running(core, nodeId);
    if (paneId && !(await tmux.shownPanes(session)).some(({ id }) => id === paneId))
      throw new Error("That pane is no longer shown.");
    const { text, isAll } = await tmux.scrollback(session, {
      lines,
      colours: true,
      ...(paneId && { paneId }),
    });
    if (text.length <= length) return { text, isAll };
    return { text: text.slice(text.indexOf("\n", text.length - length) + 1).slice(-length), isAll: true };
  },

  async "node.search"(core, { text }) {
    const warnings: string[] = [];
    const search = (node: StoredNode) => async () => {
      const [{ id }, title] = [node, core.layout.nameOf(node)];
      const read = await attempt(async () => ({ found: occurrences(await historyOf(core, id), text) }));
      if (!read.ok) warnings.push(`“${title}” was not searched. ${read.reason}`);
      return read.ok && read.found ? [{ nodeId: id, ...read.found }] : [];
    };
    const hits = await new PQueue({ concurrency: HISTORIES_AT_ONCE }).addAll(core.layout.nodes().map(search));
    return { hits: hits.flat(), warnings };
  },
};
