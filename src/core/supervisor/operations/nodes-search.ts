import { stripVTControlCharacters } from "node:util";
import PQueue from "p-queue";
import { reasonOf } from "../../../protocol/reply.ts";
import type { StoredNode } from "../../store/layout.ts";
import { occurrences, plainHistory } from "../../terminals/find.ts";
import type { Core } from "../core.ts";
import type { Handler } from "../handler.ts";

/** A history can be megabytes, so only a few are held at once. */
const AT_ONCE = 4;

async function historyOf(core: Core, node: StoredNode): Promise<string> {
  const session = core.states.sessionOf(node);
  if (session) return plainHistory(core.machines.get(node.session.machine).tmux, session);
  const { state, note } = core.states.of(node);
  if (state === "unreachable") throw new Error(note ?? "It is unreachable.");
  return stripVTControlCharacters((await core.screens.read(node.id)) ?? "");
}

export const nodesSearch: Handler<"nodes.search"> = async (core, { text }) => {
  const warnings: string[] = [];
  const search = (node: StoredNode) => async () => {
    try {
      const found = occurrences(await historyOf(core, node), text);
      return found ? [{ nodeId: node.id, ...found }] : [];
    } catch (error) {
      warnings.push(`“${node.title}” was not searched. ${reasonOf(error)}`);
      return [];
    }
  };
  const hits = await new PQueue({ concurrency: AT_ONCE }).addAll(core.layout.nodes().map(search));
  return { hits: hits.flat(), warnings };
};
