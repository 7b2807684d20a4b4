import { HOLDING_NAMES } from "../protocol/task-text.ts";
import type { Removal } from "../protocol/worktrees.ts";
import { findMachine, type Target } from "./arguments.ts";
import { ask } from "./ask.ts";
import { withSupervisor } from "./supervisor.ts";

/** Only a person who has read their names can discard what it holds, so `--yes` never does. */
export async function removeWorktree(folder: string, options: Target): Promise<Removal> {
  const remove = (discard?: string) =>
    withSupervisor("write", async (call) =>
      call("worktree.remove", { machine: await findMachine(call, options), folder, discard }),
    );
  const removal = await remove();
  if (!removal.discard || options.yes || !process.stdin.isTTY) return removal;
  const facts = removal.holdings.map(({ kind, name }) => `  ${name} (${HOLDING_NAMES[kind]})`);
  const agrees = await ask([`This would be lost with ${folder}:`, ...facts], "Discard it for good?");
  return agrees ? remove(removal.discard) : removal;
}

export const describeRemoval = ({ folder, branch, removed, reason }: Removal): string =>
  removed
    ? `Removed the worktree ${folder}. Its branch ${branch} stays.`
    : `The worktree ${folder} stays. ${reason}`;
