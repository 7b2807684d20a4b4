import type { Holding } from "../../protocol/worktrees.ts";
import { fingerprint } from "../support/ids.ts";
import { fieldsOf, type Git, SLOW_GIT_MS } from "./git.ts";
import { type Item, inventoryOf, placedIn } from "./inventory.ts";

/** A worktree's own reflog and refs go with it. A branch's reflog, which has what was amended or rebased, stays. */
const LOOSE_COMMITS = `own=$(git rev-parse -q --verify HEAD && git rev-list -g HEAD --
  git for-each-ref --format='%(objectname)' refs/worktree refs/bisect refs/rewritten) || exit
kept=$(git rev-list -g --branches --) || exit
{ printf '%s\\n' $own; for id in $kept; do echo "^$id"; done; } | grep . |
  git rev-list --oneline --abbrev=10 --stdin --not --branches --tags --remotes --`;

const UNFINISHED = {
  "rebase-merge": "a rebase",
  "rebase-apply": "a rebase or git am",
  MERGE_HEAD: "a merge",
  CHERRY_PICK_HEAD: "a cherry-pick",
  REVERT_HEAD: "a revert",
  sequencer: "a series of cherry-picks or reverts",
};

/** A submodule's repository lies among the worktree's own, with every branch and stash that was made in it. */
const IN_GITS_FOLDER = `cd -- "$(git rev-parse --git-dir)" || exit
for name; do [ ! -e "$name" ] || printf '%s\\0' "$name"; done
[ -d modules ] || exit 0
find modules -name HEAD -type f -exec /bin/sh -c 'for head; do
  module=\${head%/HEAD}; [ -d "$module/objects" ] || continue
  own=$(git --git-dir="$module" --work-tree=. rev-list -n 1 --all --reflog --not --remotes) || exit
  [ -z "$own" ] || printf "%s\\0" "\${module#modules/} at $own"
done' sh {} +`;

/** What a checkout would write, which differs from what is stored where line ends or a filter change it. */
const AS_CHECKED_OUT = `for path; do git cat-file --filters "HEAD:$path" | git hash-object --no-filters --stdin; done`;
const MOST_FILTERED = 2000;

const keyOf = ({ path, content }: Item) => `${content}\0${path}`;

const IN_SUBMODULE = `[ ! -f .git ] || {
  printf 'in %s/\\0' "$displaypath"; printf '0 blob %s\\t.git\\0' "$(git hash-object --no-filters .git)"; git ls-tree -r -z HEAD
}`;
/** It stops at a repository within that is no submodule, whose files then all count. */
const TREES = `! git rev-parse -q --verify HEAD >/dev/null || git ls-tree -r -z HEAD || exit
[ ! -e .gitmodules ] || git submodule -q foreach --recursive "$1" 2>/dev/null || :`;

/** The id of each file of HEAD, and of its submodules' own. */
async function committedIn(git: Git): Promise<Map<string, string>> {
  const committed = new Map<string, string>();
  let folder = "";
  for (const line of fieldsOf(await git.script(TREES, [IN_SUBMODULE]))) {
    const [, content, path] = /^\d+ \w+ (\w+)\t(.*)$/s.exec(line) ?? [];
    if (content) committed.set(folder + path, content);
    else folder = line.slice("in ".length);
  }
  return committed;
}

async function withoutFiltered(git: Git, items: Item[]): Promise<Item[]> {
  const asked = items.slice(0, MOST_FILTERED).map(({ path }) => path);
  const contents = (await git.script(AS_CHECKED_OUT, asked, SLOW_GIT_MS)).split("\n");
  return items.filter(({ content }, index) => content !== contents[index]);
}

/** Names that have the same folder, and no committed file in it, are that folder. */
function collapsed(paths: string[], committed: string[]): string[] {
  const foldersOf = (path: string) => [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index + 1));
  const known = new Set(committed.flatMap(foldersOf));
  const groups = new Map<string, string>();
  for (const path of paths) {
    const group = foldersOf(path).find((folder) => !known.has(folder)) ?? path;
    groups.set(group, groups.has(group) ? group : path);
  }
  return [...groups.values()].sort();
}

/**
 * All that would be lost with a worktree, and a name for just that state of it. Git's status leaves out ignored files,
 * those marked as unchanged, and whatever a filter strips, so the files themselves are compared too.
 */
export async function holdingsOf(git: Git): Promise<{ holdings: Holding[]; state: string }> {
  if ((await git.run("rev-parse", "--show-toplevel")) !== git.folder)
    throw new Error("It is no longer a worktree of its repository.");
  const [status, staged, commits, inGit, committed, placed, items] = await Promise.all([
    git.run(
      "-c",
      "core.fsmonitor=false",
      "status",
      "--porcelain",
      "-z",
      "-uall",
      "--no-renames",
      "--ignore-submodules=none",
    ),
    git.run("ls-files", "-s", "-z"),
    git.script(LOOSE_COMMITS),
    git.script(IN_GITS_FOLDER, Object.keys(UNFINISHED)),
    committedIn(git),
    placedIn(git),
    inventoryOf(git),
  ]);
  const reported = new Set(fieldsOf(status).map((line) => line.slice(3)));
  const ours = new Set(placed.map(keyOf));
  const others = items.filter((item) => !ours.has(keyOf(item)) && committed.get(item.path) !== item.content);
  const unreported = others.filter(({ path }) => !reported.has(path));
  const untracked = unreported.filter(({ path }) => !committed.has(path));
  const hidden = await withoutFiltered(
    git,
    unreported.filter(({ path }) => committed.has(path)),
  );

  const named = (kind: Holding["kind"], names: string[]) => names.map((name) => ({ kind, name }));
  const files = (paths: string[]) => collapsed(paths, [...committed.keys()]);
  const uncommitted = files([...reported, ...hidden.map(({ path }) => path)]);
  const ignored = files(untracked.map(({ path }) => path)).filter((name) => !uncommitted.includes(name));
  const wording: Record<string, string> = UNFINISHED;
  const holdings = [
    ...named("uncommitted", uncommitted),
    ...named("ignored", ignored),
    ...named("commit", commits.split("\n").filter(Boolean)),
    ...fieldsOf(inGit).flatMap((name) =>
      wording[name] ? named("unfinished", [wording[name]]) : named("commit", [`in the submodule ${name}`]),
    ),
  ];
  return { holdings, state: fingerprint(JSON.stringify([holdings, staged, others.map(keyOf).sort()]), 24) };
}
