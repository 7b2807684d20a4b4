import { answerQuestion } from "../../lifecycle/prompts/answer.ts";
import { readSession } from "../../lifecycle/prompts/reading.ts";
import type { Handlers } from "../dispatcher.ts";

export const handlers: Handlers<"turn"> = {
  "turn.wait": async ({ waits }, { sessions, any = false }, { signal, progress }) => ({
    sessions: await waits.forSessions(sessions, any, signal, (each) => progress({ sessions: [each] })),
  }),

  "turn.waitForPrompt": ({ waits }, { nodeId, id }, { signal }) => waits.forPrompt(nodeId, id, signal),

  "turn.read": (core, wanted) => readSession(core, core.machines.get(wanted.session.machine), wanted),

  async "turn.answer"(core, wanted, { cause }) {
    const handle = core.machines.get(wanted.session.machine);
    await core.reader.read(handle, "quick");
    await core.owners.requireWritable(handle, wanted.session);
    return { question: await answerQuestion(core, handle, wanted, cause) };
  },
};
