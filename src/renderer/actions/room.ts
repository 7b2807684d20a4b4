import { MAY_BE_FORCED, NO_ROOM } from "../../protocol/message-text.ts";
import type { Reply } from "../../protocol/reply.ts";
import { reportOnFailure } from "../ui/Message.tsx";
import type { Scope } from "../window/scope.ts";

/** Why there is no room, if that is why a start or a wake was refused. */
export const shortageIn = (reply: Reply): string | null =>
  !reply.ok && reply.reason.endsWith(MAY_BE_FORCED)
    ? reply.reason.replace(NO_ROOM, "").replace(MAY_BE_FORCED, "").trim()
    : null;

/** Asks if no room can be made for what `start` starts, and reports any other failure. */
export async function askingForRoom<Result extends Reply>(
  { confirmation, toasts }: Scope,
  { failure, action }: { failure: string; action: string },
  start: (force?: true) => Promise<Result>,
): Promise<Result> {
  let reply = await start();
  const shortage = shortageIn(reply);
  if (shortage) {
    const anyway = await confirmation.ask({
      about: "risk",
      title: "There is no room for this agent",
      summary: "Not enough can be put to sleep for it. The budget is set in the session memory panel.",
      cautions: [shortage],
      action,
    });
    if (!anyway) return reply;
    reply = await start(true);
  }
  if (!reply.ok) toasts.show(reportOnFailure(failure, reply));
  return reply;
}
