import { mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { connect, supervise, untilSealed } from "../support/client.ts";
import { test } from "../support/fixture.ts";
import { describeWith } from "../support/programs.ts";
import { signal, until } from "../support/sandbox.ts";
import { idleAgent, installStandIns, ready, tell } from "../support/stand-ins.ts";

describeWith(["tmux"], "a wake", () => {
  test("after a restart of tmux resumes the agent's own latest conversation, not a nested one's", async ({
    box,
  }) => {
    installStandIns(box);
    const { status, node, call } = await supervise(box);
    const { name, id: first } = await idleAgent(box);
    await tell(box, name, ["clear", "one", "two", "nest"]);
    await until(() => readdirSync(join(box.home, ".claude/sessions")).length === 2);
    await tell(box, name, ["done"]);
    const { nodeId, agent } = await until(() => status(name)?.agent && status(name));
    const statusFile = join(box.home, `.claude/sessions/${agent.pid}.json`);
    const { sessionId: cleared } = JSON.parse(readFileSync(statusFile, "utf8"));
    expect(cleared).not.toBe(first);
    await expect.poll(() => status(name).agent.conversation).toBe(cleared);

    await untilSealed(box, name);
    await box.tmux("node-terminal", "kill-server");
    await expect.poll(() => node(nodeId).state).toBe("asleep");
    await call("node.wake", { nodeId });
    await expect.poll(() => box.screen(name)).toContain(`ready ${cleared} with 2 earlier turns`);
  });

  test("resumes in the folder that the agent started in, wherever it went since", async ({ box }) => {
    installStandIns(box);
    const folder = join(box.home, "shop");
    mkdirSync(folder);
    const { name } = await box.json("new", "--cwd", folder, "--", "claude");
    const id = await ready(box, name);
    await tell(box, name, ["hello", "done", "wander"]);
    expect(await box.json("sleep", name)).toMatchObject({ ok: true });

    await box.run("mv", ["shop", "moved"]);
    expect((await box.json("wake", name)).reason).toContain(`${folder} does not exist`);
    expect(await box.sessionNames()).toEqual([]);
    await box.run("mv", ["moved", "shop"]);
    await box.json("wake", name);
    await expect.poll(() => box.screen(name)).toContain(`ready ${id} with 1 earlier turns in ${folder} `);
  });

  test("from two windows at once starts one process", async ({ box }) => {
    installStandIns(box);
    const { name } = await idleAgent(box);
    await box.json("sleep", name);
    const windows = [await supervise(box), await connect(box)];
    const nodeId = windows[0].seen.workspace.nodes[0].id;
    await Promise.all(windows.map(({ call }) => call("node.wake", { nodeId })));
    // Every start of a stand-in leaves one status file.
    expect(readdirSync(join(box.home, ".claude/sessions"))).toHaveLength(2);
    expect(await box.sessionNames()).toEqual([name]);
  });

  test("of two nodes with one conversation starts one, and a resume goes to the one that is awake", async ({
    box,
  }) => {
    installStandIns(box);
    const { name, id } = await idleAgent(box);
    await box.json("sleep", name);
    const twin = await idleAgent(box, "claude", "--resume", id);
    const { call, status } = await supervise(box);
    await until(() => status(twin.name)?.agent?.conversation);
    const nodeIds = [name, twin.name].map((each) => status(each).nodeId);
    expect(await call("conversation.resume", { agent: "claude", id })).toMatchObject({ nodeId: nodeIds[1] });

    await box.json("sleep", twin.name);
    await call("profile.setSetting", { name: "reaper.minAvailableMb", value: 1 });
    expect(await call("node.wakeAll", { nodeIds })).toMatchObject({
      woken: 1,
      reasons: [expect.stringContaining("That conversation is open in the session")],
    });
    expect(await box.sessionNames()).toHaveLength(1);
  });

  test("of Gemini, and a new start of it, each wait until the one before is up", async ({ box }) => {
    installStandIns(box);
    const slept = [await idleAgent(box, "gemini"), await idleAgent(box, "gemini")];
    for (const { name } of slept) await box.json("sleep", name);
    const slowStart = `
      const note = (step) => require("node:fs").appendFileSync(process.env.HOME + "/starts", step + " ");
      note("begin");
      setTimeout(() => { note("up"); process.stdout.write("\\x1b]2;◇  Ready\\x07"); }, 1500);
      process.stdin.resume();`;
    box.write("bin/gemini", `#!/usr/bin/env node\n${slowStart}`, 0o755);
    const { call, seen, newNode } = await supervise(box);
    const wakes = seen.workspace.nodes.map(({ id }) => call("node.wake", { nodeId: id }));
    await Promise.all([...wakes, newNode({ command: ["gemini"] })]);
    await expect.poll(() => readFileSync(join(box.home, "starts"), "utf8")).toBe("begin up ".repeat(3));
  });

  test("does not take a tmux that cannot be reached for a dead one", async ({ box }) => {
    installStandIns(box);
    const { name } = await idleAgent(box);
    const server = Number(await box.format(name, "#{pid}"));
    const run = await box.format(name, "#{@moorage-run}");
    signal(server, "SIGSTOP");
    expect(await box.json("wake", name, "--socket", "node-terminal")).toMatchObject({ ok: false });
    signal(server, "SIGCONT");
    expect(await box.format(name, "#{@moorage-run}")).toBe(run);
    expect(readdirSync(join(box.home, ".claude/sessions"))).toHaveLength(1);
  });

  test("types nothing into what now runs in that pane, or under that name", async ({ box }) => {
    installStandIns(box);
    const expectUntouched = async (name: string, file: string) => {
      await box.type(name, "only this");
      await expect.poll(() => readFileSync(join(box.home, file), "utf8")).toBe("only this\n");
    };
    const quit = await idleAgent(box);
    await box.type(quit.name, "quit");
    await until(async () => (await box.screen(quit.name)).trimEnd().endsWith("$"));
    await box.type(quit.name, "cat >in-pane");
    await until(async () => (await box.format(quit.name, "#{pane_current_command}")) === "cat");
    await box.json("wake", quit.name);
    await expectUntouched(quit.name, "in-pane");

    const slept = await idleAgent(box);
    await box.json("sleep", slept.name);
    await box.orphan(slept.name, "exec cat >in-namesake");
    const { client, seen } = await supervise(box);
    const { id } = seen.workspace.nodes.find(({ session }) => session.name === slept.name);
    expect((await client.call("node.wake", { nodeId: id })).reason).toContain("Another session is now named");
    await expectUntouched(slept.name, "in-namesake");
  });
});
