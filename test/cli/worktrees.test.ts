import { once } from "node:events";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect } from "vitest";
import { LocalMachine } from "../../src/core/machine/local.ts";
import { runLong } from "../../src/core/machine/long-command.ts";
import { listeningPorts } from "../../src/core/machine/ports.ts";
import { freeBlock } from "../../src/core/policy/ports.ts";
import { test } from "../support/fixture.ts";
import { makeRepository, shellIn, writeFiles } from "../support/repository.ts";
import { isRunning, MOORAGE, type Sandbox, until } from "../support/sandbox.ts";
import { agentOf, installStandIns, ready, tell } from "../support/stand-ins.ts";

const inWorktree = (box: Sandbox, cwd: string, branch: string, ...more: string[]) =>
  box.json("new", "--cwd", cwd, `--worktree=${branch}`, ...more);
const setUp = (box: Sandbox, folder: string, command: string) =>
  box.write("profile/settings.json", JSON.stringify({ worktree: { setup: [{ folder, command }] } }));

test("a worktree lies outside its repository, in the same project, and is used again", async ({ box }) => {
  const { folder, sh } = makeRepository(box, { "web/a.txt": "one\n" });
  await box.json("new", "--cwd", folder);
  const first = await inWorktree(box, join(folder, "web"), " fix/it's-$HOME ");
  const top = `${folder}.worktrees/fix-it-s-HOME`;
  expect(first).toMatchObject({ ok: true, queued: false, folder: `${top}/web` });
  expect(await inWorktree(box, folder, "fix/it's-$HOME")).toMatchObject({ folder: top });
  await box.json("new", "--cwd", top);
  expect(await inWorktree(box, top, "fix-it-s-HOME")).toMatchObject({ folder: `${top}-2` });

  const { sessions, projects } = await box.json("status");
  expect(projects).toEqual([{ name: "shop", folder, tokens: null }]);
  expect(sessions.map(({ branch }) => branch)).toEqual([
    "main",
    ...Array(3).fill("fix/it's-$HOME"),
    "fix-it-s-HOME",
  ]);
  expect(sh("git status --porcelain; git branch --show-current")).toBe("main");
});

test("many are made at once, each node with ports of its own that outlast a sleep", async ({ box }) => {
  installStandIns(box);
  const { folder } = makeRepository(box);
  await box.start("daemon");
  const branches = ["a", "b", "c", "d", "e", "f", "a", "a"];
  const made = await Promise.all(
    branches.map((branch) => inWorktree(box, folder, branch, "--force", "--", "claude")),
  );
  expect(made.map((each) => each.folder ?? each.reason)).toEqual(
    branches.map((branch) => `${folder}.worktrees/${branch}`),
  );
  await Promise.all(made.map(({ name }) => ready(box, name)));
  const portOf = async ({ name }) => Number((await agentOf(box, name)).variables.MOORAGE_PORT);
  const ports = await Promise.all(made.map(portOf));
  expect(new Set(ports.map((port) => Math.floor(port / 10))).size).toBe(branches.length);

  const [{ name }] = made;
  await tell(box, name, ["hello", "done"]);
  await until(async () => (await box.json("sleep", name)).ok);
  expect(await box.json("wake", name)).toMatchObject({ ok: true });
  expect(await portOf({ name })).toBe(ports[0]);
});

test("a block in which something listens is passed over", async ({ box }) => {
  const server = createServer().listen(0, "127.0.0.1");
  box.onDispose(() => server.close());
  await once(server, "listening");
  expect(await listeningPorts(new LocalMachine(box.env))).toContain(server.address().port);
  const first = freeBlock("a", new Set(), new Set());
  expect(freeBlock("a", new Set([first + 10]), new Set([first + 9]))).toBe(first + 20);
});

test("a refusal names its cause, and leaves nothing behind", async ({ box }) => {
  const { folder, sh } = makeRepository(box);
  sh("git worktree add -q ../theirs -b theirs; git branch held; git init -q ../empty");
  const state = () => [
    sh("git for-each-ref; git worktree list; git config --local -l"),
    readdirSync(box.home).filter((name) => !name.startsWith(".")),
  ];
  const before = state();
  const refusals: [RegExp, string, string, ...string[]][] = [
    ...["a b", "a..b", "-D", "@{-1}", "HEAD", "a.lock", "a/", "refs/heads/a"].map((name) => [
      /cannot be a branch's name/,
      folder,
      name,
    ]),
    [/is empty/, folder, " "],
    [/is in no git repository/, box.home, "a"],
    [/has no commit yet/, join(box.home, "empty"), "a"],
    [/main is in use: it is checked out in .*shop\./, folder, "main"],
    [/theirs is in use/, folder, "theirs"],
    [/has no branch, tag or commit “nowhere”/, folder, "a", "--base", "nowhere"],
    [/has no branch, tag or commit “--all”/, folder, "a", "--base=--all"],
    [/refs\/heads\/held' exists/, folder, "held/below"],
    [/finds no claude/, folder, "a", "--", "claude"],
    [/finds no claude/, folder, "held", "--", "claude"],
  ];
  for (const [reason, ...words] of refusals) {
    expect(await inWorktree(box, ...words)).toEqual({ ok: false, reason: expect.stringMatching(reason) });
    expect(state()).toEqual(before);
  }
  expect([await box.sessionNames(), (await box.json("worktrees")).worktrees]).toEqual([[], []]);
  expect((await box.moorage("new", "--base", "main")).status).toBe(2);
});

test("a branch that only a remote has is followed, and one that begins at a remote's is not", async ({
  box,
}) => {
  const { sh } = makeRepository(box);
  sh(
    "git checkout -qb theirs; echo theirs >t; git add t; git commit -qm t; git checkout -q main; git clone -q . ../clone",
  );
  const clone = join(box.home, "clone");
  expect(existsSync(join((await inWorktree(box, clone, "theirs")).folder, "t"))).toBe(true);
  await inWorktree(box, clone, "mine", "--base", "origin/theirs");
  expect(shellIn(box, clone)("git branch --format='%(refname:short):%(upstream:short)'")).toBe(
    "main:origin/main\nmine:\ntheirs:origin/theirs",
  );
});

test("only ignored files that .worktreeinclude names are copied, and never over or through anything", async ({
  box,
}) => {
  const { folder, sh } = makeRepository(box, {
    ".gitignore": "*.env\nconf/\nother\n",
    ".worktreeinclude": "\ufeff*.env\r\nconf/\r\nnotes\r\n",
  });
  sh(`mkdir ../outside; git checkout -qb task; echo tracked >kept.env; ln -s "$HOME/outside" linked
    git add -f kept.env linked; git commit -qm more; git checkout -q main`);
  writeFiles(folder, {
    ".env": "A",
    "conf/a b\n.json": "B",
    "kept.env": "mine",
    "linked/x.env": "C",
    other: "D",
    notes: "E",
  });
  const made = await inWorktree(box, folder, "task");
  expect(
    shellIn(box, made.folder)("cat .env conf/* kept.env; ls other notes 2>/dev/null || ls ~/outside"),
  ).toBe("ABtracked");
});

test("the set-up command comes from the settings, runs once, and takes the worktree with it if it fails", async ({
  box,
}) => {
  const { folder, sh } = makeRepository(box, { ".gitignore": "built/\n" });
  box.write("home/.bash_profile", `${readFileSync(join(box.home, ".bash_profile"))}export FROM_LOGIN=yes\n`);
  setUp(box, "~/shop/", "echo no such package; exit 3");
  expect((await inWorktree(box, folder, "a")).reason).toMatch(
    /set-up command failed.*status 3.*no such package/s,
  );
  expect([sh("git branch"), existsSync(`${folder}.worktrees`)]).toEqual(["* main", false]);

  setUp(
    box,
    "~/shop",
    'mkdir built; echo "$FROM_LOGIN $MOORAGE_BRANCH $MOORAGE_PORT $MOORAGE_REPOSITORY" >built/out; ln -s out built/link',
  );
  const made = await inWorktree(box, folder, "a");
  const again = await inWorktree(box, folder, "a");
  expect(readFileSync(join(made.folder, "built/out"), "utf8")).toMatch(
    new RegExp(`^yes a \\d{5} ${folder}\n$`),
  );
  expect(await box.json("kill", made.name, again.name, "--remove-worktree", "--yes")).toMatchObject({
    ended: [{ name: made.name }, { name: again.name }],
    worktrees: [{ removed: true }],
  });
  expect([sh("git branch"), existsSync(`${folder}.worktrees`)]).toEqual(["  a\n* main", false]);
});

test("a long command is ended at its limit, with all that it started", async ({ box }) => {
  const command = "sleep 600 & echo $! >pid; echo began; wait";
  const long = {
    words: ["sh", "-c", command],
    folder: box.home,
    notes: join(box.home, "notes"),
    limitMs: 2000,
  };
  const running = runLong(new LocalMachine(box.env), long, 60_000);
  await expect(running).rejects.toThrow(/not done within 2 s.*began/s);
  const pid = await box.pidFrom("pid");
  await until(() => !isRunning(pid));
});

test("a set-up keeps no other command waiting, and one that was interrupted is waited for and not run again", async ({
  box,
}) => {
  const { folder } = makeRepository(box, { ".gitignore": "runs\n" });
  setUp(box, folder, "echo run >>runs; echo $$ >~/began; until [ -e ~/go ]; do sleep 0.1; done");
  const command = box.spawn(process.execPath, [MOORAGE, "new", "--cwd", folder, "--worktree", "a"]);
  await box.pidFrom("began");
  command.kill("SIGKILL");
  await once(command, "exit");
  const again = inWorktree(box, folder, "a");
  expect(await box.json("kill", (await box.json("new")).name, "--yes")).toMatchObject({ ok: true });
  box.write("home/go", "");
  const made = await again;
  expect(readFileSync(join(made.folder, "runs"), "utf8")).toBe("run\n");
  expect((await box.json("kill", made.name, "--remove-worktree", "--yes")).worktrees).toMatchObject([
    { removed: true },
  ]);
});

test("no node starts in a tree that git is still writing", async ({ box }) => {
  const { folder, sh } = makeRepository(box, {
    ".gitattributes": "slow filter=slow\n",
    slow: "s\n",
    "z.txt": "z\n",
  });
  sh(`git config filter.slow.smudge 'echo $$ >~/began; until [ -e ~/go ]; do sleep 0.1; done; cat'`);
  const command = box.spawn(process.execPath, [MOORAGE, "new", "--cwd", folder, "--worktree", "a"]);
  await box.pidFrom("began");
  command.kill("SIGKILL");
  await once(command, "exit");
  expect((await inWorktree(box, folder, "a")).reason).toMatch(/not finished checking out/);
  box.write("home/go", "");
  expect(existsSync(join((await inWorktree(box, folder, "a")).folder, "z.txt"))).toBe(true);
});

test("a failed start takes back no file that may be somebody's", async ({ box }) => {
  const { folder } = makeRepository(box);
  setUp(box, folder, "[ -e mine ] || { echo mine >mine; exit 1; }");
  expect((await inWorktree(box, folder, "a")).reason).toMatch(/status 1.*stays.*uncommitted work: mine/s);
  expect(readFileSync(join((await inWorktree(box, folder, "a")).folder, "mine"), "utf8")).toBe("mine\n");
});

test("removal leaves the last copy of a file, a worktree that has moved, and another's in its place", async ({
  box,
}) => {
  const { folder, sh } = makeRepository(box, { ".gitignore": ".env\n", ".worktreeinclude": ".env\n" });
  writeFiles(folder, { ".env": "only" });
  for (const branch of ["copy", "moved", "replaced"])
    await box.json("kill", (await inWorktree(box, folder, branch)).name, "--yes");
  sh(`rm .env; git worktree move ../shop.worktrees/moved ../elsewhere
    git worktree remove ../shop.worktrees/replaced; git worktree add -q ../shop.worktrees/replaced`);
  const refusal = async (branch: string) => (await box.json("worktrees", "--remove", branch)).reason;
  expect(await refusal("copy")).toMatch(/put there: \.env/);
  expect(await refusal("moved")).toMatch(/is now in .*elsewhere/);
  expect((await inWorktree(box, folder, "replaced")).reason).toMatch(/is in use/);
  expect(await refusal("replaced")).toMatch(/no longer the one that Moorage made/);
  expect(sh("git worktree list").split("\n")).toHaveLength(4);
});

test("a worktree on a disk that is away is not called removed", async ({ box }) => {
  const { folder, sh } = makeRepository(box, undefined, "disk/shop");
  await box.json("kill", (await inWorktree(box, folder, "a")).name, "--yes");
  sh("mv ~/disk ~/away");
  expect(await box.json("worktrees", "--remove", "a")).toEqual({
    ok: false,
    reason: expect.stringMatching(/cannot be found/),
  });
});

test("a task that was rebased on its base's upstream has none of upstream's changes", async ({ box }) => {
  const { sh } = makeRepository(box);
  sh("git clone -q . ../clone; echo theirs >theirs; git add theirs; git commit -qm theirs");
  const made = await inWorktree(box, join(box.home, "clone"), "task");
  shellIn(
    box,
    made.folder,
  )("echo mine >mine; git add mine; git commit -qm mine; git pull -q --rebase origin main");
  expect((await box.json("diff", made.name)).files).toMatchObject([{ path: "mine" }]);
});

test("a worktree stays while a node sleeps in it, a process stands in it, or it holds work", async ({
  box,
}) => {
  const { folder, sh } = makeRepository(box, { ".gitignore": "*.log\n" });
  const [made, sleeper] = [
    await inWorktree(box, folder, "a"),
    await inWorktree(box, folder, "a", "--title", "Sleeper"),
  ];
  await until(async () => (await box.json("sleep", sleeper.name)).ok);
  const kill = (name: string) => box.json("kill", name, "--remove-worktree", "--yes");
  expect(await kill(made.name)).toMatchObject({
    ok: true,
    worktrees: [{ removed: false }],
    warnings: [expect.stringMatching(/stays.*Sleeper/)],
  });

  const there = shellIn(box, made.folder);
  there(
    "git checkout -q --detach; git commit -q --allow-empty -m loose; git checkout -q a; echo 1 >new; echo 2 >run.log",
  );
  expect((await kill(sleeper.name)).warnings[0]).toMatch(
    /uncommitted work: new\..*put there: run\.log\..*on no branch: \w+ loose\./,
  );
  there(
    "git branch saved HEAD@{1}; rm run.log; git add new; git commit -qm work; git commit -q --amend -m amended",
  );

  const standing = box.spawn("/bin/sh", [
    "-c",
    `cd '${made.folder}' && echo $$ >~/standing && exec sleep 600`,
  ]);
  const pid = await box.pidFrom("standing");
  expect(await box.json("worktrees", "--remove", "a")).toEqual({
    ok: false,
    reason: expect.stringContaining(`(pid ${pid})`),
  });
  standing.kill("SIGKILL");
  await once(standing, "exit");
  there("git worktree lock .");
  expect((await box.json("worktrees", "--remove", "a")).reason).toMatch(/stays.*locked/);
  there("git worktree unlock .");
  expect(await box.json("worktrees", "--remove", `${made.folder}/`)).toMatchObject({
    ok: true,
    removed: true,
  });
  expect([existsSync(made.folder), sh("git log -1 --format=%s a")]).toEqual([false, "amended"]);
});

test("diff shows what is committed, uncommitted and untracked, and not what the base has had since", async ({
  box,
}) => {
  const lines = Array.from({ length: 20 }, (_, line) => `line ${line}\n`).join("");
  const { folder, sh } = makeRepository(box, {
    "a.txt": "one\ntwo\n",
    gone: "x\n",
    old: lines,
    ".gitignore": "*.log\n",
  });
  const made = await inWorktree(box, folder, "task");
  const there = shellIn(box, made.folder);
  sh("echo later >later; git add later; git commit -qm later");
  sh(
    "git config color.ui always; git config diff.noprefix true; git config diff.external false; git config status.showUntrackedFiles no",
  );
  there(
    "echo three >>a.txt; git mv old new; git commit -qam work; git merge -q main -m merge; rm gone; echo four >>a.txt; git init -q nested",
  );
  writeFiles(made.folder, {
    "*é \t.txt": "\x1b[2Jfresh\n",
    "a.log": "x",
    binary: Buffer.from([0, 1]),
    huge: "x\n".repeat(600_000),
    long: "x\n".repeat(3001),
  });
  const before = there("git status --porcelain -uall; git ls-files -s");

  expect(await box.json("diff", made.name)).toMatchObject({
    ...{ ok: true, branch: "task", base: "main" },
    files: [
      { path: "*é \t.txt", added: 1, removed: 0, status: "added" },
      { path: "a.txt", added: 2, removed: 0 },
      { path: "binary", added: null, removed: null },
      { path: "gone", added: 0, removed: 1, status: "deleted" },
      { path: "huge", added: null, removed: null },
      { path: "long", added: 3001 },
      { path: "new", oldPath: "old", added: 0 },
      { path: "nested/", added: null },
    ],
  });
  const { stdout } = await box.moorage("diff", made.name);
  expect(stdout).toMatch(
    /^task against main: 8 files.*huge is not shown.*long is not shown.*\+�\[2Jfresh.*\n\+three\n\+four\n/s,
  );
  expect(stdout.length).toBeLessThan(2000);
  expect(there("git status --porcelain -uall; git ls-files -s")).toBe(before);
});

test("without a worktree, diff compares with the commit at which the node began", async ({ box }) => {
  const { folder, sh } = makeRepository(box);
  const base = sh("git rev-parse --short=10 HEAD");
  const { name } = await box.json("new", "--cwd", folder);
  sh("echo 3 >>a.txt; git commit -qam work");
  expect(await box.json("diff", name)).toMatchObject({
    branch: "main",
    base,
    files: [{ path: "a.txt", added: 1 }],
  });
  expect((await box.json("diff", (await box.json("new")).name)).reason).toMatch(/is in no git repository/);
});
