import { once } from "node:events";
import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { openSqlite } from "../../src/core/store/sqlite.ts";
import { supervise } from "../support/client.ts";
import { test } from "../support/fixture.ts";
import { describeWith, programs } from "../support/programs.ts";
import { isRunning, MB, until } from "../support/sandbox.ts";
import { idleAgent, installStandIns, ready, tell } from "../support/stand-ins.ts";

describeWith(["tmux"], "sleep and wake", () => {
  test.for(["claude", "codex", "gemini"])(
    "two conversations of %s in one folder each wake as themselves",
    async (agent, { box }) => {
      installStandIns(box);
      const [older, newer] = [await idleAgent(box, agent), await idleAgent(box, agent)];
      for (const { name } of [older, newer])
        expect(await box.json("sleep", name)).toMatchObject({ ok: true, name, survivors: [] });
      expect(box.pids().filter(isRunning)).toEqual([]);
      expect((await box.json("status")).sessions).toMatchObject([
        { asleep: true, agent: null, turn: null },
        { asleep: true },
      ]);
      for (const { name, id } of [older, newer]) {
        expect(await box.json("wake", name)).toEqual({ ok: true, name, warnings: [] });
        await expect.poll(() => box.screen(name)).toContain(`ready ${id} with 1 earlier turns`);
      }
    },
  );

  test("keeps the start folder, wrapper, account and flags, but no prompt, and no secret in clear", async ({
    box,
  }) => {
    installStandIns(box);
    box.program("wrap", 'echo wrapped; "$@"');
    mkdirSync(join(box.home, "sub dir"));
    const { name } = await box.json("new");
    await box.type(
      name,
      "cd sub*; CLAUDE_CONFIG_DIR=~/work API_KEY=s3cr3t wrap claude --model opus 'delete it all' --hold 40",
    );
    const id = await ready(box, name);
    await tell(box, name, ["hello", "nest", "done"]);
    await box.tmux(
      "node-terminal",
      "send-keys",
      "-R",
      "-t",
      `=${name}:`,
      ";",
      "clear-history",
      "-t",
      `=${name}:`,
    );
    expect((await box.json("sleep", name)).freedBytes).toBeGreaterThan(40 * MB);
    expect((await box.run("grep", ["-rlE", "s3cr3t|delete it all", box.profile])).stdout).toBe("");

    await box.json("wake", name);
    await expect
      .poll(() => box.screen(name))
      .toContain(
        `wrapped\nready ${id} with 1 earlier turns in ${box.home}/sub dir as ["--resume","${id}","--model","opus","--hold","40"]`,
      );
    expect((await box.json("log")).events).toMatchObject([
      { action: "sleep", name, by: "the command line", bytes: expect.any(Number) },
      { action: "wake", name },
    ]);
  });

  test.for([
    ["errand 'delete it all'", ""],
    ["fenced", "wrapped\n"],
  ])("`%s` spares its agent, and after a forced sleep is not run again", async ([line, wrapper], { box }) => {
    installStandIns(box);
    box.program("wrap", 'echo wrapped; "$@"');
    box.program("errand", "echo run >>errands; claude; echo over");
    box.program("fenced", "echo run >>errands; wrap claude --model opus; echo over");
    const { name } = await box.json("new");
    await box.type(name, line);
    const id = await ready(box, name);
    await tell(box, name, ["hello", "done"]);
    expect((await box.json("sleep", name)).reason).toContain(
      `started by ${line.split(" ")[0]}, which may not`,
    );
    expect(await box.json("sleep", name, "--force")).toMatchObject({ ok: true });

    await box.json("wake", name);
    expect(await ready(box, name)).toBe(id);
    expect(await box.screen(name)).toContain(`${wrapper}ready ${id} with 1 earlier turns`);
    expect((await box.run("cat", ["errands"])).stdout).toBe("run\n");
  });

  test("a plain shell wakes in its folder, with its scrollback", async ({ box }) => {
    const { newNode, call, node } = await supervise(box);
    const { id, session } = await newNode();
    await box.type(session.name, "mkdir deep; cd deep; seq 500; printf '\\33[31mred\\33[m\\n'");
    await until(async () => (await box.screen(session.name)).includes("\nred"));
    await call("session.sleep", { session });
    expect(node(id)).toMatchObject({ state: "asleep", sleep: { by: "you" }, conversation: null });
    expect((await call("node.screen", { nodeId: id, lines: 3 })).text.replaceAll(" ", "")).toContain(
      "500\n\x1b[31mred",
    );

    await call("node.wake", { nodeId: id });
    await expect.poll(() => box.screen(session.name)).toContain("\n1\n2\n3\n");
    await expect.poll(() => box.format(session.name, "#{pane_current_path}")).toBe(join(box.home, "deep"));
  });

  test("refuses to lose work unless forced", async ({ box }) => {
    installStandIns(box);
    const { name } = await box.json("new", "--", "claude");
    await ready(box, name);
    const refusal = async () => (await box.json("sleep", name)).reason;
    await tell(box, name, ["hello"]);
    expect(await refusal()).toContain("is working");
    await tell(box, name, ["done", "job"]);
    const job = await box.pidFrom("job");
    expect(await refusal()).toContain(`background job: sleep (pid ${job})`);
    expect(await box.json("sleep", name, "--force")).toMatchObject({ ok: true });
    expect(isRunning(job)).toBe(false);
    expect(await refusal()).toContain("asleep already");
  });

  test("a forced sleep keeps the conversation of an agent that is still resuming it", async ({ box }) => {
    installStandIns(box);
    const { name, id } = await idleAgent(box);
    await box.json("sleep", name);
    box.write("bin/claude", "#!/usr/bin/env node\nsetInterval(() => {}, 1000);", 0o755);
    const { call, client, status } = await supervise(box);
    const { nodeId } = await until(() => status(name));
    await call("conversation.resume", { agent: "claude", id });
    await expect.poll(() => status(name)).toMatchObject({ turn: "unknown", agent: { conversation: null } });
    const session = status(name).ref;
    expect(await client.call("session.sleep", { session, force: true })).toMatchObject({ ok: true });

    installStandIns(box);
    await call("node.wake", { nodeId });
    await expect.poll(() => box.screen(name)).toContain(`ready ${id} with 1 earlier turns`);
  });

  test("an agent that ran with another HOME wakes with it", async ({ box }) => {
    installStandIns(box);
    const { name, id } = await idleAgent(box, "env", `HOME=${box.home}/work`, "claude");
    expect(await box.json("sleep", name)).toMatchObject({ ok: true });
    expect(await box.json("wake", name)).toMatchObject({ ok: true });
    expect(await ready(box, name)).toBe(id);
  });

  test("a resume that fails says why, keeps the id, and starts no fresh chat", async ({ box }) => {
    installStandIns(box);
    const { name, id } = await idleAgent(box);
    await box.json("sleep", name);
    box.write("bin/claude", '#!/usr/bin/env node\nconsole.log("Not logged in"); process.exit(1);', 0o755);
    expect((await box.json("wake", name)).reason).toContain(`The conversation ${id} is kept`);
    expect(await box.screen(name)).toContain("Not logged in");
    installStandIns(box);
    expect(await box.json("wake", name)).toMatchObject({ ok: true });
    expect(await ready(box, name)).toBe(id);
  });

  test("a conversation that is open outside tmux is not opened again", async ({ box }) => {
    installStandIns(box);
    const { name, id } = await idleAgent(box);
    await box.json("sleep", name);
    const outside = box.spawn(join(box.root, "bin/claude"), ["--resume", id]);
    await once(outside.stdout, "data");
    expect((await box.json("wake", name)).reason).toContain(`pid ${outside.pid}`);
    expect(await box.sessionNames()).toEqual([]);
  });

  test("after a dead server all are asleep with their last turn's screen, and wake all stops short of a shortage", async ({
    box,
  }) => {
    installStandIns(box);
    const { call, node, status, seen } = await supervise(box);
    const { name, id } = await idleAgent(box);
    await tell(box, name, ["last words"]);
    await expect.poll(() => status(name)?.turn).toBe("working");
    await tell(box, name, ["done"]);
    await expect.poll(() => status(name).turn).toBe("idle");
    const nodeId = status(name).nodeId;
    await call("node.wake", { nodeId });
    await box.tmux("node-terminal", "kill-server");
    await expect
      .poll(() => node(nodeId))
      .toMatchObject({ state: "asleep", sleep: null, conversation: { id } });
    expect((await call("node.screen", { nodeId, lines: 50 })).text).toContain("did last words");
    expect((await call("profile.log", { limit: 9 })).events).toMatchObject([{ action: "lost", name }]);

    const wakeAll = () => call("node.wakeAll", { nodeIds: seen.workspace.nodes.map((each) => each.id) });
    await call("profile.setSetting", { name: "reaper.minAvailableMb", value: 1e9 });
    expect(await wakeAll()).toMatchObject({
      woken: 0,
      left: 1,
      reasons: [expect.stringContaining("no room")],
    });
    await call("profile.setSetting", { name: "reaper.minAvailableMb", value: 1 });
    expect(await wakeAll()).toMatchObject({ woken: 1, left: 0 });
  });

  test.for(["screens", "ledger_endings"])(
    "with no room for %s, sleep ends nothing",
    async (table, { box }) => {
      installStandIns(box);
      const { name } = await idleAgent(box);
      const refuse = `CREATE TRIGGER no_room BEFORE INSERT ON ${table} BEGIN SELECT RAISE(FAIL, 'disk is full'); END`;
      openSqlite(join(box.profile, "moorage.db"), {}).exec(refuse).close();
      expect((await box.json("sleep", name, "--force")).reason).toContain("disk is full");
      expect((await box.json("status")).sessions).toMatchObject([{ asleep: false, turn: "idle" }]);
    },
  );

  test("kill -9 around any of a sleep's calls to tmux leaves it alive, or asleep and wakeable", {
    timeout: 240_000,
  }, async ({ box }) => {
    installStandIns(box);
    const { name, id } = await idleAgent(box);
    const outcomes = new Set();
    for (let step = 1; ; step++) {
      // Each call counts twice: before it runs, and after. Calls overlap, so `mkdir` hands out the numbers.
      const count = `n=1; until mkdir ${box.root}/call-${step}-$n 2>/dev/null; do n=$((n + 1)); done`;
      const strike = `${count}; [ $n -ne ${step} ] || { kill -9 $PPID; exit; }`;
      box.program(
        "tmux",
        `case "$*" in *nodeterm-rmt*) exec ${programs.tmux.path} "$@";; esac; ${strike}; ${programs.tmux.path} "$@"; status=$?; ${strike}; exit $status`,
      );
      const { status } = await box.moorage("sleep", name);
      rmSync(join(box.root, "bin/tmux"));

      const [{ asleep }] = (await box.json("status")).sessions;
      outcomes.add(`${status === 0 ? "finished" : "killed"}, ${asleep ? "asleep" : "alive"}`);
      if (asleep) await box.json("wake", name);
      expect(await ready(box, name)).toBe(id);
      if (status === 0) break;
    }
    expect([...outcomes]).toEqual(["killed, alive", "killed, asleep", "finished, asleep"]);
  });
});
