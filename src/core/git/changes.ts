import type { ChangedFile } from "../../protocol/changes.ts";
import { LARGEST_COMPARED_BYTES } from "../../protocol/task-text.ts";
import { fieldsOf, type Git } from "./git.ts";

/** What a task is compared with: a ref as it moves on, or else a commit. Without either, it began before the first. */
export type Base = { ref: string | null; commit: string | null };

const LARGEST_PATCH_LENGTH = 2_000_000;

/**
 * Untracked files get into the diff through a copy of the index, which keeps its time so that git trusts no more of it
 * than of the user's own. A repository within, which has no commit yet, cannot be added, and is only named.
 */
const DIFF = `from=$1 format=$2; shift 2
scratch=$(mktemp -d) || exit; trap 'rm -rf "$scratch"' EXIT
index=$(git rev-parse --git-path index) || exit
[ ! -e "$index" ] || cp -p "$index" "$scratch/index" || exit
export GIT_INDEX_FILE="$scratch/index" GIT_LITERAL_PATHSPECS=1
git ls-files -z -o --exclude-standard -- "$@" >"$scratch/new" || exit
[ ! -s "$scratch/new" ] ||
  git -c core.splitIndex=false -c core.safecrlf=false add -N --ignore-errors --pathspec-from-file="$scratch/new" --pathspec-file-nul ||
  [ $? = 1 ] || exit
git -c core.bigFileThreshold=${LARGEST_COMPARED_BYTES} -c core.quotePath=false -c core.splitIndex=false -c diff.suppressBlankEmpty=false diff \\
  --no-color --no-ext-diff --no-textconv --submodule=short -M --src-prefix=a/ --dst-prefix=b/ $format "$from" -- "$@" >"$scratch/diff" || exit
if [ "$format" = -U3 ]; then head -c ${LARGEST_PATCH_LENGTH + 1} "$scratch/diff"; exit; fi
cat "$scratch/diff"
[ ! -s "$scratch/new" ] || git ls-files -z -o --exclude-standard | xargs -0 /bin/sh -c 'for left; do printf "%s\\t-\\t%s\\0" - "$left"; done' sh`;

/** Where HEAD left its base, so that what was done since on the base, or on what that follows, is not the task's. */
export async function forkPoint(git: Git, { ref, commit }: Base): Promise<string> {
  const script = `upstream=$([ "$1" ] && git rev-parse -q --verify "\${1#refs/heads/}@{upstream}" 2>/dev/null) || upstream=
    for base; do [ "$base" ] && git merge-base HEAD "$base" $upstream 2>/dev/null && exit; done
    [ "$2" ] && git rev-parse -q --verify "$2^{commit}" || git hash-object -t tree /dev/null`;
  return (await git.script(script, [ref ?? "", commit ?? ""])).trim();
}

const STATUSES: Record<string, ChangedFile["status"]> = { A: "added", D: "deleted", R: "renamed" };

/** `git` is at the top of the working tree. */
export async function changedFiles(git: Git, from: string): Promise<ChangedFile[]> {
  const fields = fieldsOf(await git.script(DIFF, [from, "-z --raw --numstat"])).reverse();
  const next = () => fields.pop() ?? "";
  const statuses = new Map<string, ChangedFile["status"]>();
  const files: ChangedFile[] = [];
  while (fields.length > 0) {
    const field = next();
    const letter = /^:.* ([A-Z])\d*$/.exec(field)?.[1];
    if (letter) {
      if (letter === "R") next();
      statuses.set(next(), STATUSES[letter] ?? "changed");
      continue;
    }
    const [, added, removed, only] = /^(\S+)\t(\S+)\t(.*)$/s.exec(field) ?? [];
    const [oldPath, path] = only ? [null, only] : [next(), next()];
    const lines = (count?: string) => (count === "-" ? null : Number(count));
    const status = statuses.get(path) ?? "added";
    files.push({ path, oldPath, status, added: lines(added), removed: lines(removed) });
  }
  return files;
}

/** Null if it is too large. */
export async function patchOf(git: Git, from: string, paths: string[]): Promise<string | null> {
  const patch = await git.script(DIFF, [from, "-U3", ...paths]);
  return Buffer.byteLength(patch) > LARGEST_PATCH_LENGTH ? null : patch;
}
