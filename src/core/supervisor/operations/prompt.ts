import { forceText } from "../../lifecycle/prompts/force.ts";
import { addresseeIn } from "../../lifecycle/prompts/recipient.ts";
import { FORCE } from "../../policy/delivery.ts";
import { assertDelegated } from "../delegation.ts";
import type { Handlers } from "../dispatcher.ts";

export const handlers: Handlers<"prompt"> = {
  async "prompt.send"({ machines, reader, owners, starts, promptQueue }, { session, id, text, ...given }) {
    const handle = machines.get(session.machine);
    async function adopt() {
      await reader.read(handle, "quick");
      await owners.requireWritable(handle, session);
      if (!addresseeIn(handle, session))
        throw new Error(
          `No agent is in front in ${session.name}, so the text could run as a command. ${FORCE}`,
        );
      return (await starts.adopt(handle, session)).id;
    }
    const nodeId = given.nodeId ?? (await adopt());
    return { nodeId, ...(await promptQueue.send(nodeId, id, text)) };
  },

  async "prompt.force"(core, { session, id, text }, caller) {
    const node = core.layout.nodeOf(session);
    if (node && (await core.promptQueue.needsNoForce(node.id, text)))
      return { isStored: true, ...(await core.promptQueue.send(node.id, id, text)) };
    const agent = await caller.agent();
    await forceText(core, core.machines.get(session.machine), session, text, () =>
      assertDelegated(core, agent, { kind: "answer" }),
    );
    return { isStored: false, queued: false, reason: null };
  },

  "prompt.list": ({ courier }) => ({ prompts: courier.waiting() }),

  "prompt.text": ({ promptQueue }, { id }) => ({ text: promptQueue.waiting(id).text }),

  "prompt.retry": ({ promptQueue }, { id, text }) => promptQueue.retry(id, text),

  "prompt.cancel": ({ promptQueue }, { id }) => promptQueue.cancel(id),
};
