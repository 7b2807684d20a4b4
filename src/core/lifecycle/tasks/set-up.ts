import { reasonOf } from "../../../protocol/reply.ts";
import type { Settings } from "../../../protocol/settings.ts";
import { Git } from "../../git/git.ts";
import { NOTE_PLACED } from "../../git/inventory.ts";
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

/** False if it is still at work. What it writes counts as ours only if `isNew`, when nobody else can have written there. */
export async function setUp(
  machine: Machine,
  { folder, port, repository, branch }: StoredWorktree,
  { command, isNew, patienceMs }: { command: string; isNew: boolean; patienceMs: number },
): Promise<boolean> {
  const notes = `${await new Git(machine, folder).run("rev-parse", "--absolute-git-dir")}/moorage-set-up`;
  const words = [
    ...[`MOORAGE_PORT=${port}`, `MOORAGE_REPOSITORY=${repository}`, `MOORAGE_BRANCH=${branch}`],
    ...["/bin/sh", "-c", '/bin/sh -c "$1" && eval "$2"', "sh", command, isNew ? NOTE_PLACED : ":"],
  ];
  return runLong(machine, { words, folder, notes, limitMs: LIMIT_MS }, patienceMs).catch((error) => {
    throw new Error(`The set-up command failed. ${reasonOf(error)}`);
  });
}
