import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { supervise } from "../support/client.ts";
import { test } from "../support/fixture.ts";
import { describeWith } from "../support/programs.ts";
import { MOORAGE, type Sandbox, until } from "../support/sandbox.ts";
import { mayMount, smallDisk } from "../support/small-disk.ts";
import { idleAgent, installStandIns, ready, tell } from "../support/stand-ins.ts";
import { SEVEN_AGENTS, writeTalk } from "../support/transcripts.ts";

function talk(box: Sandbox, prompt: string, { agent = "claude", folder = box.home, home = box.home } = {}) {
  const id = randomUUID();
  return { id, file: writeTalk(home, agent, { id, folder, turns: [{ prompt, reply: "Done." }] }) };
}

const matchesOf = async (box: Sandbox, text: string) => (await box.json("search", text)).matches;

describeWith(["tmux"], "moorage search", () => {
  test("finds all seven agents' conversations with nothing running, and beside other commands", async ({
    box,
  }) => {
    const ids = SEVEN_AGENTS.map((agent) => talk(box, `The heron of ${agent}`, { agent }).id);
    const [first, second, status] = await Promise.all([
      box.json("search", "heron"),
      box.json("search", "HERON", "the"),
      box.json("status"),
    ]);
    expect([status.ok, second.matches.length]).toEqual([true, 7]);
    expect(first).toMatchObject({ ok: true, complete: true, indexing: null, more: false, warnings: [] });
    for (const [nth, agent] of SEVEN_AGENTS.entries())
      expect(first.matches).toContainEqual(
        expect.objectContaining({
          agent,
          conversation: ids[nth],
          name: null,
          excerpt: `The heron of ${agent}`,
        }),
      );
    expect(await box.json("search", "heron", "--limit", "2")).toMatchObject({
      more: true,
      matches: [{}, {}],
    });
  });

  test("prints for people, and refuses what it cannot do", async ({ box }) => {
    box.env.TZ = "UTC";
    const { id } = talk(box, "Pass --force \x1b[31mto it");
    expect((await box.moorage("search", "--", "--force")).stdout).toBe(
      `2026-01-01 00:00  Claude Code  ${box.home}  ${id}\n  Pass --force [31mto it\n`,
    );
    expect(await box.moorage("search", "stork")).toMatchObject({
      status: 0,
      stdout: "No conversation holds that.\n",
    });
    for (const words of [[], [" "], ["x", "--limit", "0"]])
      expect((await box.moorage("search", ...words)).status, String(words)).toBe(2);
    expect(await box.moorage("search", "x", "--host", "localhost")).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("Only this machine's conversations"),
    });
    expect(await box.json("search", "x".repeat(201))).toMatchObject({
      ok: false,
      reason: expect.stringContaining("200"),
    });
  });

  test("says so while the index is incomplete, and a supervisor that stops meanwhile loses nothing", async ({
    box,
  }) => {
    for (let nth = 0; nth < 1000; nth++) talk(box, `heron ${nth}`);
    const { child } = await supervise(box);
    const early = await box.json("search", "heron", "--timeout", "0.001");
    expect(early).toMatchObject({
      ok: true,
      complete: false,
      warnings: [expect.stringContaining("incomplete")],
    });
    child.kill();
    expect(await once(child, "exit")).toEqual([0, null]);
    const whole = await box.json("search", "heron", "--limit", "1000");
    expect([whole.complete, whole.matches.length]).toEqual([true, 1000]);
  });

  test("names the node, awake or asleep, and finds our copy of what the agent cleaned up", async ({
    box,
  }) => {
    installStandIns(box);
    const { name, id } = await idleAgent(box);
    const match = { agent: "claude", conversation: id, name, project: "home" };
    expect(await matchesOf(box, "hello")).toMatchObject([{ ...match, live: true }]);
    await supervise(box);
    expect(await box.json("sleep", name)).toMatchObject({ ok: true });
    expect(await matchesOf(box, "hello")).toMatchObject([{ ...match, live: false }]);
    const [folder] = readdirSync(join(box.home, ".claude/projects"));
    rmSync(join(box.home, ".claude/projects", folder, `${id}.jsonl`));
    expect(await matchesOf(box, "hello")).toMatchObject([match]);
    rmSync(join(box.home, ".claude/projects"), { recursive: true });
    expect(await matchesOf(box, "hello")).toMatchObject([match]);
    rmSync(join(box.home, ".local/state/moorage-private/transcripts"), { recursive: true });
    expect(await matchesOf(box, "hello")).toEqual([]);
  });

  test("looks where the login shell or a node moves a store", async ({ box }) => {
    installStandIns(box);
    appendFileSync(join(box.home, ".bash_profile"), `export CODEX_HOME=${box.root}/moved/.codex\n`);
    talk(box, "hello from afar", { agent: "codex", home: join(box.root, "moved") });
    const { name } = await box.json("new", "--env", `CLAUDE_CONFIG_DIR=${box.root}/own`, "--", "claude");
    await ready(box, name);
    await tell(box, name, ["hello", "done"]);
    expect(await matchesOf(box, "hello")).toMatchObject([{ agent: "claude", name }, { agent: "codex" }]);
    await box.json("kill", name, "--yes");
    expect(await matchesOf(box, "hello")).toMatchObject([
      { agent: "claude", name: null },
      { agent: "codex" },
    ]);
  });

  test("a match that was never ours is resumed once, in a project for its folder", async ({ box }) => {
    installStandIns(box);
    const folder = join(box.home, "shop");
    mkdirSync(folder);
    const [{ id }, lost] = [talk(box, "heron", { folder }), talk(box, "stork", { folder: `${folder}-gone` })];
    const { call, node, seen } = await supervise(box);
    const resume = (id: string) => call("conversation.resume", { agent: "claude", id });
    await expect(resume(lost.id)).rejects.toThrow(`The folder ${folder}-gone does not exist`);
    await expect(resume("unheard-of")).rejects.toThrow(
      "Claude Code has no such conversation on this machine.",
    );
    const [first, second] = await Promise.all([resume(id), resume(id)]);
    expect([second, seen.workspace.projects.map((project) => project.folder)]).toEqual([first, [folder]]);
    const { name } = node(first.nodeId).session;
    expect(await ready(box, name)).toBe(id);
    expect(await matchesOf(box, "heron")).toMatchObject([
      { name, nodeId: first.nodeId, live: true, project: "shop" },
    ]);
  });

  test("a supervisor indexes unasked, pages its list, and keeps the text out of every other file", async ({
    box,
  }) => {
    for (let nth = 0; nth < 130; nth++) talk(box, "xylophone");
    const { call, child } = await supervise(box);
    const index = join(box.profile, "search.db");
    await until(() => existsSync(index) && readFileSync(index).includes("xylophone"), 30_000);
    const { projectId } = await call("project.create", { machine: "local", folder: box.home });
    const first = await call("conversation.list", { projectId });
    const second = await call("conversation.list", { projectId, after: first.next });
    const ids = new Set([...first.conversations, ...second.conversations].map(({ id }) => id));
    expect([first.total, first.conversations.length, second.next, ids.size]).toEqual([130, 100, null, 130]);
    child.kill();
    await once(child, "exit");
    expect((await box.run("grep", ["-rl", "xylophone", box.profile])).stdout).toBe(`${index}\n`);
  });

  test("a full or read-only disk is named, and what was indexed is still found", async ({ box, skip }) => {
    skip(!mayMount, "mounting a small disk needs Linux and the right to `unshare -m`, as root has");
    const disk = await smallDisk(box, box.profile);
    const inside = (...words: string[]) => box.run("nsenter", [...disk.inside, ...words]);
    const search = async () =>
      JSON.parse((await inside(process.execPath, MOORAGE, "--json", "search", "heron")).stdout);
    const hindered = (why: RegExp, count: number) => ({
      complete: false,
      matches: Array(count).fill({}),
      warnings: [expect.stringMatching(why)],
    });
    talk(box, "heron one");
    await search();
    talk(box, "heron two");
    disk.fill();
    expect(await search()).toMatchObject(
      hindered(/search.db cannot be brought up to date: its disk is full/, 1),
    );
    disk.makeRoom();
    expect(await search()).toMatchObject({ complete: true, matches: [{}, {}] });

    talk(box, "heron three");
    await inside("mount", "-o", "remount,ro", box.profile);
    expect(await search()).toMatchObject(hindered(/read-only/, 2));
    await inside("mount", "-o", "remount,rw", box.profile);
    rmSync(disk.outside("search.db"));
    disk.fill();
    expect(await search()).toEqual({
      ok: false,
      reason: expect.stringContaining("cannot be used: its disk is full"),
    });
  });
});
