import { indexBy } from "../../../protocol/collections.ts";
import { identityKey } from "../../../protocol/identity.ts";
import { mergeReceipts } from "../../../protocol/receipts.ts";
import { describeOutsiders } from "../../policy/import.ts";
import type { Handlers } from "../dispatcher.ts";

export const handlers: Handlers<"outside"> = {
  "outside.list": async ({ machines, clock }, { machine }) => ({
    outside: describeOutsiders(await machines.get(machine).outside.read("all"), clock.now()),
  }),

  async "outside.import"({ machines, imports }, { machine, processes }, { cause, signal }) {
    const distinct = [...indexBy(processes, identityKey).values()];
    const outcomes = await imports.bringIn(machines.get(machine), distinct, { cause, signal });
    return {
      imported: outcomes.flatMap(({ pid, reply }) =>
        reply.ok
          ? { pid, name: reply.node.session.name, nodeId: reply.node.id, projectId: reply.node.projectId }
          : [],
      ),
      refused: outcomes.flatMap(({ pid, reply }) => (reply.ok ? [] : { pid, reason: reply.reason })),
      ...mergeReceipts(outcomes.flatMap(({ reply }) => (reply.ok ? reply : []))),
    };
  },
};
