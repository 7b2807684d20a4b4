import { reasonOf } from "../../../protocol/reply.ts";
import type { Settings } from "../../../protocol/settings.ts";
import { resolveFolder } from "../../machine/folders.ts";
import { entriesNaming } from "../../machine/link.ts";
import { runLong } from "../../machine/long-command.ts";
import type { Machine } from "../../machine/machine.ts";
import type { StoredWorktree } from "../../store/worktrees.ts";

const LIMIT_MS = 30 * 60_000;

/** The one for the first of those folders that has any. A name would let any clone of that name run its own scripts. */
export async function setUpCommandFor(
  machine: Machine,
  settings: Settings,
  folders: string[],
): Promise<string | null> {
  const entries = settings["worktree.setup"].filter(({ host }) =>
    host ? entriesNaming(machine, [host]).length > 0 : machine.can.seeProfile,
  );
  const resolved = await Promise.all(
    entries.map(({ folder }) => resolveFolder(machine, folder).catch(() => null)),
  );
  return folders.flatMap((folder) => entries[resolved.indexOf(folder)] ?? [])[0]?.command ?? null;
}

export async function setUp(machine: Machine, command: string, worktree: StoredWorktree): Promise<void> {
  const { folder, port, repository, branch } = worktree;
  const variables = { MOORAGE_PORT: String(port), MOORAGE_REPOSITORY: repository, MOORAGE_BRANCH: branch };
  await runLong(machine, { command, folder, variables, limitMs: LIMIT_MS }).catch((error) => {
    throw new Error(`The set-up command failed. ${reasonOf(error)}`);
  });
}
