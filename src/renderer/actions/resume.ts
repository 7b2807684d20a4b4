import type { InputOf } from "../../protocol/operations.ts";
import type { Scope } from "../window/scope.ts";
import { askingForRoom } from "./room.ts";

/** Goes to the node that then has it. `leave` is called just before. */
export async function resumeConversation(
  scope: Scope,
  request: InputOf<"conversation.resume">,
  leave = () => {},
): Promise<void> {
  const travelTo = scope.navigation.travelLater();
  const reply = await askingForRoom(
    scope,
    { failure: "Could not resume the conversation", action: "Resume anyway" },
    (force) => scope.call("conversation.resume", { ...request, force }),
  );
  if (!reply.ok) return;
  leave();
  travelTo(reply);
}
