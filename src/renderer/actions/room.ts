import { MAY_BE_FORCED, NO_ROOM } from "../../protocol/message-text.ts";
import type { Reply } from "../../protocol/reply.ts";
import { reportOnFailure } from "../ui/Message.tsx";
import type { Scope } from "../window/scope.ts";

/** Why there is no room, if that is why a start or a wake was refused. */
export const shortageIn = (reply: Reply): string | null =>
  !reply.ok && reply.reason.endsWith(MAY_BE_FORCED)
    ? reply.reason.replace(NO_ROOM, "").replace(MAY_BE_FORCED, "").trim()
    : null;

type Start<Result> = (force?: true) => Promise<Result>;

/** Asks if no room can be made for what `start` starts. */
export async function confirmingRoom<Result extends Reply>(
  { confirmation }: Scope,
  action: string,
  start: Start<Result>,
): Promise<Result> {
  const reply = await start();
  const shortage = shortageIn(reply);
  const anyway =
    shortage &&
    (await confirmation.ask({
      about: "risk",
      title: "There is no room for this agent",
      summary: "Not enough can be put to sleep for it. The budget is set in the session memory panel.",
      cautions: [shortage],
      action,
    }));
  return anyway ? start(true) : reply;
}

/** The same, and it reports any other failure. */
export async function askingForRoom<Result extends Reply>(
  scope: Scope,
  { failure, action }: { failure: string; action: string },
  start: Start<Result>,
): Promise<Result> {
  const reply = await confirmingRoom(scope, action, start);
  if (!reply.ok && !shortageIn(reply)) scope.toasts.show(reportOnFailure(failure, reply));
  return reply;
}
