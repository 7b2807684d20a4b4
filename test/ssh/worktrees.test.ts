import { existsSync } from "node:fs";
import { expect } from "vitest";
import { test } from "../support/fixture.ts";
import { describeWith } from "../support/programs.ts";
import { makeRepository, shellIn, writeFiles } from "../support/repository.ts";
import { REMOTE, startSshd } from "../support/sshd.ts";
import { installStandIns, ready, tell } from "../support/stand-ins.ts";

describeWith(["tmux", "sshd"], "worktrees over SSH", () => {
  test("one is made, set up, compared and removed there", { timeout: 120_000 }, async ({ box }) => {
    const { far } = await startSshd(box);
    installStandIns(far);
    const { folder } = makeRepository(far, {
      "a.txt": "one\n",
      ".gitignore": "*.env\n",
      ".worktreeinclude": ".env\n",
    });
    writeFiles(folder, { ".env": "copied\n" });
    const setup = [
      { folder, command: "exit 1" },
      { folder: "~/shop", host: "far", command: "echo $MOORAGE_BRANCH >made.env" },
    ];
    box.write("profile/settings.json", JSON.stringify({ "worktree.setup": setup }));
    const onFar = (command: string, ...words: string[]) => box.json(command, "--host", "far", ...words);

    const made = await onFar("new", "--cwd", "shop", "--worktree", "täsk", "--", "claude");
    expect(made).toMatchObject({ folder: `${folder}.worktrees/täsk` });
    const there = shellIn(far, made.folder);
    expect(there("cat .env made.env")).toBe("copied\ntäsk");
    await ready(far, made.name, 1, REMOTE);
    await tell(far, made.name, ["hello", "done"], REMOTE);
    expect((await onFar("status")).sessions).toMatchObject([
      { task: "hello", branch: "täsk", tokens: { output: 10 } },
    ]);

    writeFiles(made.folder, { "new é": "1\n2\n" });
    expect(await onFar("diff", made.name)).toMatchObject({
      base: "main",
      files: [{ path: "new é", added: 2 }],
    });
    expect((await onFar("kill", made.name, "--remove-worktree", "--yes")).worktrees).toMatchObject([
      { removed: false, holdings: [{ kind: "uncommitted", name: "new é" }] },
    ]);
    there("git add -A; git commit -qm work");
    expect(await onFar("worktrees", "--remove", "täsk")).toMatchObject({ removed: true });
    expect(existsSync(made.folder)).toBe(false);
  });
});
