import { existsSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect } from "vitest";
import { removeWorktree } from "../../src/core/lifecycle/tasks/worktree-removal.ts";
import { superviseHere } from "../support/client.ts";
import { test } from "../support/fixture.ts";
import { makeRepository, shellIn } from "../support/repository.ts";
import type { Sandbox } from "../support/sandbox.ts";
import { runs } from "../unit/fuzz/fuzz.ts";

const RUNS = runs(40);

const COMMIT = "git add -A; git commit -qm $u";

/** `$u` is a word that no other step writes. Any of them may fail, as it would for a user. */
const RISKS = [
  "echo $u >>a.txt",
  "echo $u >new-$u",
  `mkdir -p deep/er; echo $u >"deep/er/a b\n'$u"`,
  "echo $u >$u.log",
  "mkdir -p built; echo $u >>built/ours",
  "echo $u >>.env",
  "ln -s $u $u.log",
  "ln -sf $u link",
  "echo $u >>a.txt; git add a.txt; git show HEAD:a.txt >a.txt",
  "git update-index --assume-unchanged a.txt; echo $u >>a.txt",
  "git update-index --skip-worktree b.txt; echo $u >>b.txt",
  'echo "output $u" >>c.note',
  'echo $u >$u.mine; echo "*.mine" >>"$(git rev-parse --git-common-dir)/info/exclude"',
  `git checkout -q --detach; echo $u >>a.txt; ${COMMIT}`,
  `git checkout -q --detach; echo $u >>a.txt; ${COMMIT}; git checkout -q $branch`,
  `git checkout -qb $u; echo $u >>b.txt; ${COMMIT}; git checkout -q $branch; git branch -qD $u`,
  "git update-ref refs/worktree/$u $(git commit-tree -m $u HEAD^{tree})",
  "git init -q $u.log; git -C $u.log commit -q --allow-empty -m $u",
  "git init -q $u; git -C $u commit -q --allow-empty -m $u; git add $u; git commit -qm $u",
  "echo $u >>b.txt; GIT_SEQUENCE_EDITOR='sed -i.log 1s/pick/edit/' git rebase -q --autostash -i --root",
  "git -c protocol.file.allow=always submodule -q update --init; cd module; git commit -q --allow-empty -m $u; cd ..; git submodule -q deinit -f module",
  "git -c protocol.file.allow=always submodule -q update --init; echo $u >module/$u.log",
];
const TIDYING = [
  COMMIT,
  `echo $u >>b.txt; ${COMMIT}; git commit -q --amend -m $u-again`,
  "git stash -q -u",
  "git checkout -q $branch",
  "git branch $u",
  "git reset -q --hard; git clean -qfd",
  "git clean -qffdx",
  "git -c protocol.file.allow=always submodule -q update --init",
];

function textsIn(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return textsIn(path);
    return entry.isSymbolicLink() ? readlinkSync(path) : readFileSync(path, "latin1");
  });
}

const wordsIn = (...texts: string[]) => new Set(texts.join("\n").match(/word\d+x/g));

/** What git could still give back after a `gc`: the names of those commits, and every line that they ever had. */
const REACHABLE = "git log -p -m --text --format='%s' --all --reflog";

async function openRepository(box: Sandbox) {
  const ignored = { ".gitignore": "*.log\nbuilt/\n.env\n", ".worktreeinclude": ".env\n" };
  const filtered = {
    ".gitattributes": "*.note filter=strip\n*.bat text eol=crlf\n",
    "c.note": "cell\n",
    "d.bat": "a\n",
  };
  makeRepository(box, { m: "m\n", ".gitignore": "*.log\n" }, "module");
  const { folder, sh } = makeRepository(box, { "a.txt": "a\n", "b.txt": "b\n", ...ignored, ...filtered });
  sh(`git config filter.strip.clean "sed /^output/d"; git config status.showUntrackedFiles no; git config diff.ignoreSubmodules all
    echo secret >.env; ln -s a.txt link; git -c protocol.file.allow=always submodule -q add ../module; git add -A; git commit -qm second`);
  box.write(
    "profile/settings.json",
    JSON.stringify({ "worktree.setup": [{ folder, command: "mkdir built; echo 1 >built/ours" }] }),
  );
  const { core } = await superviseHere(box);
  const handle = core.machines.local;
  let count = 0;
  return {
    sh,
    async make() {
      const branch = `task-${++count}`;
      const made = await core.worktrees.within(handle, folder, { branch }, async (seat) => ({
        ...seat,
        node: { projectId: "p" },
      }));
      const there = shellIn(box, made.folder);
      return {
        folder: made.folder,
        branch,
        there,
        step: (line: string) =>
          there(`u=word${++count}x branch=${branch}; set +e; ( ${line}\n) >/dev/null 2>&1; :`),
        remove: (discard?: string) => removeWorktree(core, handle, made.folder, discard),
      };
    },
  };
}

/** Returns whether it went. */
async function tryRemoval({ make, sh }, steps: string[]): Promise<boolean> {
  const { folder, branch, there, step, remove } = await make();
  for (const line of steps) step(line);
  const inGit =
    there(`${REACHABLE}; git diff --cached --text; git log --format=%s -g HEAD; git for-each-ref --format='%(subject)'
    cd "$(git rev-parse --git-dir)"; [ ! -e rebase-merge/autostash ] || git show -m $(cat rebase-merge/autostash)
    [ ! -d modules/module ] || git --git-dir=modules/module --work-tree=. log --format=%s --all --reflog`);
  const [texts, tip] = [textsIn(folder), sh(`git rev-parse ${branch}`)];

  const { removed, reason, holdings } = await remove();
  expect(sh(`git rev-parse ${branch}`)).toBe(tip);
  if (removed) {
    const left = wordsIn(sh(REACHABLE));
    expect([...wordsIn(inGit, ...texts)].filter((word) => !left.has(word))).toEqual([]);
    expect(existsSync(folder)).toBe(false);
  } else {
    expect(textsIn(folder)).toEqual(texts);
    expect(holdings.length, reason).toBeGreaterThan(0);
  }
  return removed;
}

test("each kind of work keeps a worktree, and tidy work does not", { timeout: 180_000 }, async ({ box }) => {
  const repository = await openRepository(box);
  for (const line of RISKS) expect(await tryRemoval(repository, [line]), line).toBe(false);
  for (const line of TIDYING) expect(await tryRemoval(repository, [line]), line).toBe(true);
});

test("no sequence of git states makes a removal lose a byte or a commit", {
  timeout: 10_000 * RUNS.numRuns,
}, async ({ box }) => {
  const repository = await openRepository(box);
  const [any, tidying] = [fc.constantFrom(...RISKS, ...TIDYING), fc.constantFrom(...TIDYING)];
  const outcomes = new Set<boolean>();
  await fc.assert(
    fc.asyncProperty(
      fc.array(any, { minLength: 1, maxLength: 4 }),
      fc.array(tidying, { maxLength: 4 }),
      async (first, last) => {
        outcomes.add(await tryRemoval(repository, [...first, ...last]));
      },
    ),
    RUNS,
  );
  expect(outcomes.size).toBe(2);
});

test("a discard covers only the very bytes that were named", async ({ box }) => {
  const { folder, step, remove } = await (await openRepository(box)).make();
  step("mkdir -p logs.log/a; echo $u >logs.log/a/1; echo $u >logs.log/2");
  const { holdings, discard } = await remove();
  expect(holdings).toEqual([{ kind: "ignored", name: "logs.log/" }]);
  step("echo $u >>logs.log/2");
  const again = await remove(discard);
  expect(again.removed).toBe(false);
  expect([(await remove(again.discard)).removed, existsSync(folder)]).toEqual([true, false]);
});
