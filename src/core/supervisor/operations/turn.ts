import type { SessionRef } from "../../../protocol/names.ts";
import { answerQuestion, chooseOption } from "../../lifecycle/prompts/answer.ts";
import { readSession } from "../../lifecycle/prompts/reading.ts";
import type { Core } from "../core.ts";
import type { Handlers } from "../dispatcher.ts";

async function writable({ machines, reader, owners }: Core, session: SessionRef) {
  const handle = machines.get(session.machine);
  await reader.read(handle, "quick");
  await owners.requireWritable(handle, session);
  return handle;
}

export const handlers: Handlers<"turn"> = {
  "turn.wait": async ({ waits }, { sessions, any = false }, { signal, progress }) => ({
    sessions: await waits.forSessions(sessions, any, signal, (each) => progress({ sessions: [each] })),
  }),

  "turn.waitForPrompt": ({ waits }, { nodeId, id }, { signal }) => waits.forPrompt(nodeId, id, signal),

  "turn.read": (core, wanted, { isPerson, sight }) =>
    readSession(core, core.machines.get(wanted.session.machine), wanted, !isPerson && !sight),

  "turn.answer": async (core, wanted, caller) => ({
    question: await answerQuestion(core, await writable(core, wanted.session), wanted, caller),
  }),

  "turn.choose": async (core, wanted) => chooseOption(core, await writable(core, wanted.session), wanted),
};
