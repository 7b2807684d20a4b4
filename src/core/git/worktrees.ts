import { reasonOf } from "../../protocol/reply.ts";
import { type Git, SLOW_GIT_MS } from "./git.ts";
import { COPIES } from "./inventory.ts";
import type { WorktreePlan } from "./worktree-plan.ts";

/** `despiteMissing` is for a branch that git still counts as checked out in a folder that has gone. */
export async function addWorktree(
  git: Git,
  { folder, branch, start }: WorktreePlan,
  despiteMissing: boolean,
) {
  const how = start
    ? [start.tracks ? "--track" : "--no-track", "-b", branch, folder, start.at]
    : [...(despiteMissing ? ["--force"] : []), folder, branch];
  await git.script('git worktree add -q "$@"', how, SLOW_GIT_MS).catch((error) => {
    throw new Error(`The worktree could not be made. ${reasonOf(error)}`);
  });
}

const LEAVE_NO_PLACE = 'rmdir -- "${1%/*}" 2>/dev/null || :';

/** With all that it holds. `git` is in the repository. */
export async function deleteWorktree(git: Git, folder: string): Promise<void> {
  await git.script(`git worktree remove --force "$1" || exit\n${LEAVE_NO_PLACE}`, [folder], SLOW_GIT_MS);
}

/** For a branch that was made at `start` for a worktree that has gone. It stays if it has moved on. */
export async function takeBackBranch(
  git: Git,
  folder: string,
  branch: string,
  start: string | null,
): Promise<void> {
  const script = `${LEAVE_NO_PLACE}
    [ "$3" ] && [ "$(git rev-parse -q --verify "refs/heads/$2")" = "$(git rev-parse "$3")" ] || exit 0
    git branch -q -D "$2"`;
  await git.script(script, [folder, branch, start ?? ""]);
}

/** A folder on the way may be a link in the new tree, and would lead out of it. */
const COPY = `into=$1; shift
for file; do
  file=\${file%/} above=\${file%/}
  until [ -L "$into/$above" ] || [ "$above" = "\${above%/*}" ]; do above=\${above%/*}; done
  if [ -L "$into/$above" ] || [ -e "$into/$file" ]; then continue; fi
  case $file in */*) [ -d "$into/\${file%/*}" ] || mkdir -p "$into/\${file%/*}" || exit 255;; esac
  cp -pPR "./$file" "$into/$file" || exit 255
done`;

/** The files that `.worktreeinclude` names and git ignores. It overwrites none. `git` is at the top of their tree. */
export async function copyIncluded(git: Git, into: string): Promise<void> {
  const script = `[ -f .worktreeinclude ] || exit 0
    copies=$(git -C "$2" rev-parse --absolute-git-dir)/${COPIES} && pwd -P >"$copies.from" || exit
    git ls-files -z -o -i --exclude-from=.worktreeinclude | git check-ignore -z --stdin >"$copies"
    xargs -0 /bin/sh -c "$1" sh "$2" <"$copies"`;
  await git.script(script, [COPY, into], SLOW_GIT_MS);
}
