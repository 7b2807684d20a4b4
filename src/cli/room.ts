import { MAY_BE_FORCED } from "../protocol/message-text.ts";
import { reasonOf } from "../protocol/reply.ts";
import { ask } from "./ask.ts";

/** If there is no room for what `work` starts, a person at a terminal is asked, and it is then done again by force. */
export async function askingForRoom<Result>(
  { force, json }: { force: boolean | undefined; json: boolean },
  work: (force: boolean | undefined) => Promise<Result>,
): Promise<Result> {
  try {
    return await work(force);
  } catch (error) {
    const reason = reasonOf(error);
    if (!reason.endsWith(MAY_BE_FORCED) || json || !process.stdin.isTTY) throw error;
    if (!(await ask([reason.replace(MAY_BE_FORCED, "").trim()], "Go ahead anyway?")))
      throw new Error("Nothing was started.");
    return work(true);
  }
}
