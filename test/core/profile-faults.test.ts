import { once } from "node:events";
import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { expect, vi } from "vitest";
import { connect, query, supervise, superviseHere } from "../support/client.ts";
import { escapeFrom } from "../support/escapes.ts";
import { test } from "../support/fixture.ts";
import { describeWith } from "../support/programs.ts";
import { isRunning, MOORAGE, ROOT, type Sandbox, until } from "../support/sandbox.ts";
import { mayMount } from "../support/small-disk.ts";
import { idleAgent, installStandIns, ready, tell } from "../support/stand-ins.ts";

const databaseOf = (box: Sandbox) => join(box.profile, "moorage.db");

const HARM = {
  deleted: (path) => rmSync(path),
  emptied: (path) => writeFileSync(path, ""),
  "written over": (path) => writeFileSync(path, "garbage ".repeat(100)),
  zeroed: (path) => writeFileSync(path, readFileSync(path).fill(0), { flag: "r+" }),
  "cut short": (path) => writeFileSync(path, readFileSync(path).subarray(0, 9000)),
  "damaged in the middle": (path) => writeFileSync(path, readFileSync(path).fill(0xff, 8192, 16384)),
};

const restored = [expect.stringContaining("The profile was restored")];

describeWith(["tmux"], "a database", () => {
  test("is restored whatever befalls it, with its sleeping agent and its screen, and that is said", async ({
    box,
  }) => {
    installStandIns(box);
    const [agent, shell] = [await idleAgent(box), await box.json("new", "--title", "Shell")];
    await box.json("sleep", agent.name);
    for (const [kind, harm] of Object.entries(HARM)) {
      harm(databaseOf(box));
      expect(await box.json("status"), kind).toMatchObject({
        sessions: [
          { name: agent.name, asleep: true },
          { name: shell.name, title: "Shell", claim: "node" },
        ],
        warnings: restored,
      });
      expect(query(box, "SELECT node_id FROM screens"), kind).toHaveLength(1);
    }
    expect(
      readdirSync(join(box.profile, "backups")).filter((name) => /^damaged-\d+\.db$/.test(name)),
    ).toHaveLength(5);
    expect((await box.json("doctor")).checks).toContainEqual(
      expect.objectContaining({ name: "database", status: "warning" }),
    );
    expect((await box.json("log")).events.at(-1)).toMatchObject({
      action: "restore",
      reason: expect.stringContaining("was damaged"),
    });
    await box.json("wake", agent.name);
    expect(await ready(box, agent.name)).toBe(agent.id);
  });

  test.for(["deleted", "emptied", "zeroed"])(
    "that is %s under a daemon loses no node, and no sleep that follows",
    async (kind, { box }) => {
      installStandIns(box);
      const { child, call, status } = await supervise(box);
      const [first, second] = [await idleAgent(box), await idleAgent(box)];
      await box.json("sleep", first.name);
      const session = (await until(() => status(second.name))).ref;
      HARM[kind](databaseOf(box));
      // Through a connection that was open already, it is refused or written down.
      await call("session.sleep", { session }).catch(() => box.json("sleep", second.name));
      await expect
        .poll(async () => (await connect(box)).seen.notices)
        .toMatchObject([{ title: "The profile was restored" }]);
      child.kill("SIGKILL");
      await once(child, "exit");

      expect((await box.json("status")).sessions).toMatchObject([{ asleep: true }, { asleep: true }]);
      for (const { name, id } of [first, second]) {
        await box.json("wake", name);
        expect(await ready(box, name)).toBe(id);
      }
    },
  );

  test("that is emptied just before a node is deleted does not pass for whole", async ({ box }) => {
    const { call, status, client } = await supervise(box);
    const [kept, ended] = [await box.json("new"), await box.json("new")];
    const session = (await until(() => status(ended.name))).ref;
    HARM.emptied(databaseOf(box));
    await call("session.end", { session }).catch(() => {});
    await client.closed;
    await expect
      .poll(async () => (await connect(box)).seen.notices)
      .toMatchObject([{ title: "The profile was restored" }]);
    expect((await box.json("status")).sessions).toContainEqual(expect.objectContaining({ name: kept.name }));
  });

  test("that is written over just after a node has ended does not bring it back", async ({ box }) => {
    const { call, newNode, core, stop } = await superviseHere(box);
    const [kept, ended] = [await newNode(), await newNode()];
    await core.backups.catchUp();
    await call("session.end", { session: ended.session });
    HARM["written over"](databaseOf(box));
    stop();
    expect((await box.json("status")).sessions.map(({ name }) => name)).toEqual([kept.session.name]);
  });

  test("whose last change a killed supervisor never copied is copied by the next", async ({ box }) => {
    const { name } = await box.json("new");
    await box.json("sleep", name);
    const script = box.write(
      "killed.mjs",
      `import { openSqlite } from ${JSON.stringify(join(ROOT, "src/core/store/sqlite.ts"))};
      openSqlite(process.argv[2], {}).exec("DELETE FROM nodes");
      process.kill(process.pid, "SIGKILL");`,
    );
    await box.run(process.execPath, [
      "--import",
      createRequire(import.meta.url).resolve("tsx"),
      script,
      databaseOf(box),
    ]);
    expect((await box.json("status")).sessions).toEqual([]);
    HARM.emptied(databaseOf(box));
    expect(await box.json("status")).toMatchObject({ sessions: [], warnings: restored });
  });

  test.for(["a daemon", "no daemon"])(
    "that an older copy is written over, with %s, keeps what either of them had",
    async (mode, { box }) => {
      installStandIns(box);
      const [ended, moved] = [await box.json("new"), await idleAgent(box)];
      await box.json("sleep", moved.name);
      const older = readFileSync(databaseOf(box));
      if (mode === "a daemon") await supervise(box);
      await box.json("kill", ended.name, "--yes");
      await box.json("wake", moved.name);
      await ready(box, moved.name);
      await tell(box, moved.name, ["clear", "hello again", "done"]);
      const later = await idleAgent(box);
      for (const { name } of [moved, later]) await box.json("sleep", name);
      const conversations = () => query(box, "SELECT name, resumption FROM nodes WHERE resumption NOT NULL");
      const before = conversations();
      expect(JSON.stringify(before)).not.toContain(moved.id);

      writeFileSync(databaseOf(box), older, { flag: "r+" });
      await expect.poll(async () => (await box.json("status")).warnings).toEqual(restored);
      const { sessions } = await box.json("status");
      expect(sessions.map(({ name }) => name).sort()).toEqual([ended.name, moved.name, later.name].sort());
      expect(conversations()).toEqual(before);
    },
  );

  test("that cannot be read just then leaves the supervisor answering", async ({ box }) => {
    const { core, call, seen } = await superviseHere(box);
    const failures = [];
    core.failed.listen(({ task }) => failures.push(task));
    const meta = vi.spyOn(core.layout, "meta").mockImplementation(() => {
      throw new Error("database disk image is malformed");
    });
    core.layout.changed.announce();
    await expect.poll(() => failures).toContain("publishing workspace");
    meta.mockRestore();
    await call("project.create", { machine: "local", folder: box.home });
    expect(seen.workspace.projects).toHaveLength(1);
  });

  test.for(["an old backup", "no backup"])(
    "with %s gets its live sessions back by their stamps",
    async (kind, { box }) => {
      const backups = join(box.profile, "backups");
      const woken = await box.json("new", "--title", "Woken");
      await box.json("sleep", woken.name, "--force");
      await box.run("cp", ["-a", backups, join(box.root, "old")]);
      await box.json("wake", woken.name);
      const later = await box.json("new", "--title", "Später");
      await box.orphan("nt-theirs");
      for (const path of [backups, databaseOf(box)]) rmSync(path, { recursive: true });
      if (kind === "an old backup") await box.run("mv", [join(box.root, "old"), backups]);

      const { sessions, warnings } = await box.json("status");
      expect(sessions.map(({ name, title, claim, asleep }) => [name, title, claim, asleep]).sort()).toEqual(
        [
          [woken.name, "Woken", "node", false],
          [later.name, "Später", "node", false],
          ["nt-theirs", null, "orphan", false],
        ].sort(),
      );
      expect(warnings).toEqual([
        expect.stringContaining(kind === "no backup" ? "No backup could be read" : "from its backup"),
      ]);
    },
  );

  test.for(["closed", "left with its log"])(
    "on a read-only disk, %s, still lists and kills, and doctor says why",
    async (state, { box, skip }) => {
      skip(!mayMount, "mounting needs Linux and the right to `unshare -m`, as root has");
      const daemon = state === "closed" ? null : await box.serve();
      const [doomed, other] = [await box.json("new", "--title", "Doomed"), await box.json("new")];
      const [job] = await escapeFrom(box, doomed.name, ["setsid"]);
      if (daemon?.child.kill("SIGKILL")) await once(daemon.child, "exit");
      const mount = 'mount --bind "$0" "$0" && mount -o remount,ro,bind "$0" && exec "$@"';
      const json = async (...words: string[]) =>
        JSON.parse(
          (
            await box.run("unshare", [
              "-m",
              "sh",
              "-c",
              mount,
              box.profile,
              process.execPath,
              MOORAGE,
              "--json",
              ...words,
            ])
          ).stdout,
        );
      const cause = expect.stringContaining("is on a disk that is read-only");

      expect(await json("ls")).toMatchObject({
        sessions: [{ title: "Doomed", claim: "node" }, {}],
        warnings: expect.arrayContaining([cause]),
      });
      expect((await json("doctor")).checks.filter(({ status }) => status === "broken")).toMatchObject([
        { name: "database", detail: cause },
      ]);
      for (const words of [["new"], ["sleep", other.name], ["daemon"]])
        expect(await json(...words)).toEqual({ ok: false, reason: cause });
      expect(await json("kill", doomed.name, "--yes")).toMatchObject({
        ok: true,
        warnings: [expect.stringContaining("could not be written down")],
      });
      expect([await box.sessionNames(), isRunning(job)]).toEqual([[other.name], false]);
    },
  );
});

describeWith(["tmux"], "what was deleted", () => {
  const filesBelow = (folder: string) =>
    readdirSync(folder, { recursive: true, encoding: "utf8" })
      .map((name) => join(folder, name))
      .filter((path) => statSync(path, { throwIfNoEntry: false })?.isFile());

  test.for(["a daemon", "no daemon"])(
    "with %s, a screen is in no file of the profile once its node has ended",
    async (mode, { box }) => {
      if (mode === "a daemon") await box.serve();
      const [{ name }] = [await box.json("new"), await box.json("new")];
      await box.type(name, "head -c 30000 /dev/urandom | base64; echo $$ >printed");
      await box.pidFrom("printed");
      await box.json("sleep", name, "--force");
      const [{ text }] = query(box, "SELECT text FROM screens");
      const parts = [100, 10_000, text.length - 100].map((at) => text.subarray(at, at + 16));
      const holders = async () => {
        // Read by another process, since closing a database's file would drop this one's locks.
        await box.run("sh", ["-c", `rm -rf ../copy; cp -a ${box.profile} ../copy`]);
        return filesBelow(join(box.root, "copy")).filter((path) =>
          parts.some((part) => readFileSync(path).includes(part)),
        );
      };
      await expect.poll(holders).toContainEqual(expect.stringContaining("whole.1.db"));

      await box.json("kill", name, "--yes");
      expect((await holders()).filter((path) => !path.includes("backups"))).toEqual([]);
      await expect.poll(holders).toEqual([]);
      expect((await box.json("log")).events.at(-1)).toMatchObject({ action: "end", name });
    },
  );

  test("nor does the tmux server keep the first command in its arguments", async ({ box }) => {
    const { name } = await box.json("new", "--title", "private", "--cwd", box.home, "--", "sleep", "654321");
    const server = await box.format(name, "#{pid}");
    const words = (await box.run("ps", ["-ww", "-o", "args=", "-p", server])).stdout;
    expect(words).toContain("start-server");
    for (const text of ["654321", box.home, "@moorage-title", name]) expect(words).not.toContain(text);
    await box.json("kill", name, "--yes");
    await until(() => !isRunning(Number(server)));
  });
});
