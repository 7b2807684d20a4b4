import { NEEDS_SUPERVISOR } from "../../../protocol/message-text.ts";
import { budgetOn } from "../../lifecycle/budget/standing.ts";
import { checkListings } from "../../sessions/view.ts";
import type { Handlers } from "../dispatcher.ts";

export const handlers: Handlers<"budget"> = {
  async "budget.read"(core, { machine }) {
    const handle = core.machines.get(machine);
    const view = await core.reader.read(handle, "exact");
    const unmeasured = view.account.ok ? [] : [view.account.reason];
    const budget = budgetOn(core, handle);
    const unserved =
      core.isResident || budget.queue.length === 0
        ? []
        : [`Nothing is running that would serve the queue. ${NEEDS_SUPERVISOR}`];
    return {
      ...budget,
      warnings: [...checkListings(view), ...unmeasured, ...unserved, ...core.settings.problems()],
    };
  },

  "budget.move": ({ queue }, { nodeId, place }) => ({ place: queue.move(nodeId, place) }),

  "budget.admit"({ layout, machines, queue, gate }, { nodeId }) {
    queue.assertWaiting(nodeId);
    gate.keeperOf(machines.get(layout.node(nodeId).session.machine)).letIn(nodeId);
  },

  "budget.withdraw"({ prompts, queue }, { nodeId }) {
    queue.assertWaiting(nodeId);
    if (prompts.of(nodeId).length > 0)
      throw new Error("It has a prompt. Cancel that to take it out of the queue.");
    queue.leave(nodeId);
  },
};
