import { newId } from "../core/support/ids.ts";
import { NEEDS_SUPERVISOR, promptOf } from "../protocol/message-text.ts";
import type { OutputOf } from "../protocol/operations.ts";
import type { Settled } from "../protocol/prompts.ts";
import { attempt, unwrap } from "../protocol/reply.ts";
import { findMachine, findSession, findSessions, type Target } from "./arguments.ts";
import { throughRestarts, withSupervisor } from "./supervisor.ts";

/** `timeout` is in seconds. */
export type Patience = { timeout?: number | undefined; signal?: AbortSignal };

type Found = OutputOf<"session.find">;

/** `describe` says how far things had come when the time was up. */
async function within<Result>(
  { timeout, signal }: Patience,
  describe: () => string,
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const stop = new AbortController();
  signal?.addEventListener("abort", () => stop.abort(new Error("It was stopped.")));
  const timer =
    timeout === undefined
      ? undefined
      : setTimeout(
          () => stop.abort(new Error(`Timed out after ${timeout} s. ${describe()}`)),
          timeout * 1000,
        );
  return work(stop.signal).finally(() => clearTimeout(timer));
}

/** The prompt has its id from here, so sending it again through the next supervisor stores it only once. */
export function sendPrompt(
  name: string,
  given: string,
  options: Target & Patience & { force?: boolean | undefined; wait?: boolean | undefined },
) {
  const [id, text] = [newId(6), promptOf(given)];
  let found: Found | undefined;
  let sent: { nodeId: string | null; isStored: boolean; queued: boolean; reason: string | null } | undefined;
  let wasForced = false;
  const describe = () =>
    sent
      ? `The prompt was accepted, so do not send it again: "moorage wait ${name}" goes on waiting.`
      : 'The prompt may have been stored: see "moorage prompts".';

  return within(options, describe, (signal) =>
    throughRestarts(signal, async (call, _client, isAlone) => {
      if (isAlone && options.wait)
        throw new Error(
          `Nothing was sent, since nothing is running that could wait for its turn. ${NEEDS_SUPERVISOR}`,
        );
      if (wasForced && !sent)
        throw new Error(
          "The supervisor went while the text was being forced, so it may or may not have arrived.",
        );
      if (found) await attempt(async () => ({ machine: await findMachine(call, options) }));
      if (!found?.nodeId) found = await findSession(call, name, options);
      const { session, nodeId } = found;
      wasForced = Boolean(options.force);
      sent ??= wasForced
        ? { nodeId, ...(await call("prompt.force", { session, id, text })) }
        : { isStored: true, ...(await call("prompt.send", { session, nodeId, id, text })) };
      const { queued, reason } = sent;
      if (!options.wait) return { name: session.name, queued, ...(queued && { id, reason }) };

      if (sent.isStored && sent.nodeId) {
        const { isTaken, ...settled } = await call("turn.waitForPrompt", { nodeId: sent.nodeId, id });
        return { name: session.name, queued: !isTaken && settled.outcome !== "ended", ...settled };
      }
      const [settled] = (await call("turn.wait", { sessions: [{ session, nodeId }] })).sessions;
      const { reply = null } =
        settled?.outcome === "finished" ? await call("turn.read", { session, nodeId }) : {};
      return { name: session.name, queued, ...settled, reply };
    }),
  );
}

export function waitForSessions(names: string[], options: Target & Patience & { any?: boolean | undefined }) {
  let found: Found[] | undefined;
  const settled = new Map<string, Settled>();
  const open = () => found?.filter(({ session }) => !settled.has(session.name)) ?? [];
  const describe = () =>
    `Still waiting for ${(found ? open().map(({ session }) => session.name) : names).join(", ")}.`;
  const note = ({ sessions }: { sessions: Settled[] }) => {
    for (const each of sessions) settled.set(each.name, each);
  };

  return within(options, describe, (signal) =>
    throughRestarts(signal, async (call, client) => {
      // A link that is down is waited for.
      if (found) await attempt(async () => ({ machine: await findMachine(call, options) }));
      found ??= await findSessions(call, names, options);
      const sessions = open().map(({ session, nodeId }) => ({ session, nodeId }));
      if (sessions.length > 0 && !(options.any && settled.size > 0))
        note(unwrap(await client.call("turn.wait", { sessions, any: options.any }, { onProgress: note })));
      return {
        sessions: found.flatMap(({ session, title }) => {
          const result = settled.get(session.name);
          return result ? { ...result, title } : [];
        }),
      };
    }),
  );
}

export const readReply = (name: string, options: Target & { screen?: boolean | undefined }) =>
  withSupervisor("read", async (call) => {
    const { session, nodeId } = await findSession(call, name, options);
    return { name: session.name, ...(await call("turn.read", { session, nodeId, screen: options.screen })) };
  });

export const answerQuestion = (
  name: string,
  answer: "allow" | "deny",
  options: Target & { question?: string | undefined },
) =>
  withSupervisor("write", async (call) => {
    const { session } = await findSession(call, name, options);
    return {
      name: session.name,
      ...(await call("turn.answer", { session, answer, questionId: options.question })),
    };
  });
