import { stripVTControlCharacters } from "node:util";
import PQueue from "p-queue";
import { groupBy } from "../../../protocol/collections.ts";
import { attempt } from "../../../protocol/reply.ts";
import { rename } from "../../lifecycle/tasks/titles.ts";
import type { StoredNode } from "../../store/layout.ts";
import { newId } from "../../support/ids.ts";
import { occurrences, plainHistory, showMatch } from "../../terminals/find.ts";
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

async function historyOf(core: Core, nodeId: string): Promise<string> {
  const { node, handle, session } = find(core, nodeId);
  if (session) return plainHistory(handle.tmux, session);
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

  async "node.find"(core, { nodeId, text, nth }) {
    const { handle, session } = find(core, nodeId);
    if (!session) throw new Error("Its session is not running.");
    core.terminals.expectSearch(session.run);
    const count = await showMatch(handle.tmux, session, text, nth);
    // A key typed meanwhile left copy mode before the search entered it.
    core.terminals.expectSearch(session.run);
    return { count };
  },

  async "node.search"(core, { text }) {
    const warnings: string[] = [];
    const search =
      ({ id, title }: StoredNode) =>
      async () => {
        const read = await attempt(async () => ({ found: occurrences(await historyOf(core, id), text) }));
        if (!read.ok) warnings.push(`“${title}” was not searched. ${read.reason}`);
        return read.ok && read.found ? [{ nodeId: id, ...read.found }] : [];
      };
    const hits = await new PQueue({ concurrency: HISTORIES_AT_ONCE }).addAll(core.layout.nodes().map(search));
    return { hits: hits.flat(), warnings };
  },
};
