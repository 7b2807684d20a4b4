import { adopt } from "../../lifecycle/adopt.ts";
import { forceText } from "../../lifecycle/prompts/force.ts";
import { addresseeIn } from "../../lifecycle/prompts/recipient.ts";
import { FORCE } from "../../policy/delivery.ts";
import { senderOf } from "../callers.ts";
import { assertDelegated } from "../delegation.ts";
import type { Handlers } from "../dispatcher.ts";

export const handlers: Handlers<"prompt"> = {
  async "prompt.send"(core, { session, id, text, ...given }, caller) {
    const { machines, reader, owners, promptQueue } = core;
    const handle = machines.get(session.machine);
    async function adoptAgent() {
      await reader.read(handle, "quick");
      await owners.requireWritable(handle, session);
      if (!addresseeIn(handle, session))
        throw new Error(
          `No agent is in front in ${session.name}, so the text could run as a command. ${FORCE}`,
        );
      return (await adopt(core, handle, session)).id;
    }
    const nodeId = given.nodeId ?? (await adoptAgent());
    return { nodeId, ...(await promptQueue.send(nodeId, id, text, await senderOf(caller))) };
  },

  async "prompt.force"(core, { session, id, text }, caller) {
    const node = core.layout.nodeOf(session);
    if (node && (await core.promptQueue.needsNoForce(node.id, text)))
      return { isStored: true, ...(await core.promptQueue.send(node.id, id, text, await senderOf(caller))) };
    const agent = await caller.agent();
    await forceText(core, core.machines.get(session.machine), session, text, () =>
      assertDelegated(core, agent, { kind: "answer" }),
    );
    return { isStored: false, queued: false, reason: null };
  },

  "prompt.list": ({ courier }) => ({ prompts: courier.waiting() }),

  "prompt.text": ({ promptQueue }, { id }) => ({ text: promptQueue.waiting(id).text }),

  "prompt.retry": ({ promptQueue }, { id, text }) => promptQueue.retry(id, text),

  "prompt.first": ({ promptQueue }, { id }) => promptQueue.putFirst(id),

  "prompt.cancel": ({ promptQueue }, { id }) => promptQueue.cancel(id),
};
