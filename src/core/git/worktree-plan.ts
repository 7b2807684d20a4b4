import { posix } from "node:path";
import { folderHolds } from "../machine/folders.ts";
import type { Base } from "./changes.ts";
import { fieldsOf, type Git } from "./git.ts";

export type ListedWorktree = { folder: string; branch: string | null; isLocked: boolean; exists: boolean };

export type WorktreePlan = {
  folder: string;
  branch: string;
  base: Base;
  /** What a new branch starts from, and whether it follows that. Null for a branch that is there. */
  start: { at: string; tracks: boolean } | null;
};

/** The repository's own comes first. */
export async function listWorktrees(git: Git): Promise<ListedWorktree[]> {
  const blocks = (await git.run("worktree", "list", "--porcelain")).trimEnd().split("\n\n");
  const folders = blocks.map((block) => /^worktree (.*)/.exec(block)?.[1] ?? "");
  const missing = await git.script(
    `for folder; do [ -e "$folder" ] || printf '%s\\0' "$folder"; done`,
    folders,
  );
  return blocks.map((block, index) => ({
    folder: folders[index] ?? "",
    branch: /^branch refs\/heads\/(.*)/m.exec(block)?.[1] ?? null,
    isLocked: /^locked\b/m.test(block),
    exists: !fieldsOf(missing).includes(folders[index] ?? ""),
  }));
}

/** Git would read some names that it accepts as another branch's, as it does `@{-1}`. */
export async function assertBranchName(git: Git, name: string): Promise<void> {
  const isPlain = !/^(-|@$|HEAD$|refs\/)/.test(name);
  if (!isPlain || (await git.ask("check-ref-format", "--branch", name)) !== name)
    throw new Error(
      `“${name}” cannot be a branch's name. Git allows no space, no “..”, none of ~ ^ : ? * [ \\ and no - at the start.`,
    );
}

export async function baseOf(git: Git, revision: string, branch: string): Promise<Base & { commit: string }> {
  const commit = await git.commitOf(revision);
  if (!commit)
    throw new Error(
      revision === "HEAD"
        ? `The repository in ${git.folder} has no commit yet that a branch could start from.`
        : `The repository in ${git.folder} has no branch, tag or commit “${revision}”.`,
    );
  const ref = await git.ask("rev-parse", "--symbolic-full-name", revision);
  return { commit, ref: ref?.startsWith("refs/") && ref !== `refs/heads/${branch}` ? ref : null };
}

/** Beside the repository, which keeps it on the same disk. That would put a submodule's inside its parent. */
const PLACE = `cd -- "$1" || exit
if [ -w .. ] && [ -z "$(git rev-parse --show-superproject-working-tree)" ]; then place=$1.worktrees
else place=$(cd && pwd -P)/moorage-worktrees/\${1##*/}; fi
[ ! -d "$place" ] || place=$(cd -- "$place" && pwd -P)
printf '%s\\0' "$place"; for entry in "$place"/*; do printf '%s\\0' "$entry"; done`;

async function freeFolder(git: Git, repository: string, branch: string, taken: string[]): Promise<string> {
  const [place = "", ...entries] = fieldsOf(await git.script(PLACE, [repository]));
  if (folderHolds(repository, place))
    throw new Error(
      `There is no place for a worktree outside ${repository}: the folder above it cannot be written.`,
    );
  // A Mac's disk does not tell letter case apart.
  const used = new Set([...entries, ...taken].map((path) => path.toLowerCase()));
  const name = [...branch.replace(/[^\p{L}\p{N}._]+/gu, "-")].slice(0, 60).join("");
  for (let number = 1; ; number++) {
    const folder = posix.join(place, number === 1 ? name : `${name}-${number}`);
    if (!used.has(folder.toLowerCase())) return folder;
  }
}

/** Changes nothing. `taken` are the folders that a new one must not have, though they may not exist. */
export async function planWorktree(
  git: Git,
  repository: string,
  { branch, base: given }: { branch: string; base?: string | undefined },
  taken: string[],
): Promise<WorktreePlan> {
  const base = await baseOf(git, given ?? "HEAD", branch);
  const folder = await freeFolder(git, repository, branch, taken);
  if (await git.commitOf(`refs/heads/${branch}`)) return { folder, branch, base, start: null };
  // As for git itself, a name that just one remote has means that branch.
  const remotes = given
    ? null
    : await git.ask("for-each-ref", "--format=%(refname)", `refs/remotes/*/${branch}`);
  const [remote, another] = remotes?.split("\n").filter((ref) => ref.endsWith(`/${branch}`)) ?? [];
  const start = remote && !another ? { at: remote, tracks: true } : { at: base.commit, tracks: false };
  return { folder, branch, base, start };
}
