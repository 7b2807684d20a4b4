import { z } from "zod";
import { LIMITS } from "../limits.ts";
import { Id, SessionRef } from "../names.ts";
import { Asked, PromptText, Settled, WaitingPrompt } from "../prompts.ts";
import { operation } from "./operation.ts";

/** A node is followed from run to run. A session that has none is only that one run. */
const Followed = z.strictObject({ session: SessionRef, nodeId: Id.nullable() });

const QuestionId = z.string().max(100);

export const promptOperations = {
  "prompt.send": operation(
    "write",
    "Stores a prompt, to be delivered once its agent is ready. A second call with the same id stores nothing. An orphan is adopted first.",
    { ...Followed.shape, id: Id, text: PromptText },
    { nodeId: Id, queued: z.boolean(), reason: z.string().nullable() },
  ),
  "prompt.force": operation(
    "write",
    "Pastes a text now, and presses Enter. At a dialog it picks the option that the text names, or refuses. One that needs no force `isStored`, as by `prompt.send`.",
    { session: SessionRef, id: Id, text: PromptText },
    { isStored: z.boolean(), queued: z.boolean(), reason: z.string().nullable() },
  ),
  "prompt.list": operation(
    "read",
    "The prompts that no agent has taken yet, in their order.",
    {},
    { prompts: z.array(WaitingPrompt) },
  ),
  "prompt.text": operation("read", "The whole text of one of those.", { id: Id }, { text: z.string() }),
  "prompt.retry": operation(
    "write",
    "Queues one that failed again, unless its transcript shows that it has arrived. `text` replaces its own.",
    { id: Id, text: PromptText.optional() },
    {},
  ),
  "prompt.first": operation(
    "write",
    "Puts one before its node's others, and its node at the head of the queue for room.",
    { id: Id },
    {},
  ),
  "prompt.cancel": operation("write", "Removes one that is queued or has failed.", { id: Id }, {}),

  "turn.wait": operation(
    "read",
    "Answers once each session, or `any`, has had the turns of all its prompts or cannot go on alone. Each also comes as progress.",
    { sessions: z.array(Followed).min(1).max(LIMITS.nodes), any: z.boolean().optional() },
    { sessions: z.array(Settled) },
  ),
  "turn.waitForPrompt": operation(
    "read",
    "The same for one prompt, with the reply of its own turn.",
    { nodeId: Id, id: Id },
    { ...Settled.omit({ name: true }).shape, isTaken: z.boolean(), reply: z.string().nullable() },
  ),
  "turn.read": operation(
    "read",
    "An agent's last reply, and what it asks. It wakes nothing.",
    { ...Followed.shape, screen: z.boolean().optional() },
    {
      reply: z.string().nullable(),
      ...Asked,
      /** The question is one for permission, to be allowed or denied. */
      asksPermission: z.boolean(),
      /** Those of any other question. */
      options: z.array(z.string()),
      screen: z.string().nullable().optional(),
      warnings: z.array(z.string()),
    },
  ),
  "turn.answer": operation(
    "write",
    "Allows once, or denies, the question of that id or else the one that was read last. It succeeds once the agent has acted on that.",
    { session: SessionRef, answer: z.enum(["allow", "deny"]), questionId: QuestionId.optional() },
    { question: z.string() },
  ),
  "turn.choose": operation(
    "write",
    "Picks an option of a question that is not for permission. It succeeds once that question has gone.",
    { session: SessionRef, option: z.string().max(1000), questionId: QuestionId },
    {},
  ),
};
