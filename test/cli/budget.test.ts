import { once } from "node:events";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, vi } from "vitest";
import { connect, query, superviseHere } from "../support/client.ts";
import { test } from "../support/fixture.ts";
import { describeWith, programs } from "../support/programs.ts";
import { MB, type Sandbox, until } from "../support/sandbox.ts";
import { agentOf, idleAgent, installStandIns, ready, tell } from "../support/stand-ins.ts";

/** With its runtime and its shell, such a stand-in holds between 200 and 230 MB. */
const AGENT = ["claude", "--hold", "200"];
const PATIENCE_MS = 40_000;

const setBudget = (box: Sandbox, budget: object, more = {}) =>
  box.write("profile/settings.json", JSON.stringify({ budget, reaper: { psiFullAvg60: 100, ...more } }));
const statusOf = async (box: Sandbox, name: string) =>
  (await box.json("status")).sessions.find((each) => each.name === name);
const queueOf = async (box: Sandbox) => (await box.json("budget")).queue.map(({ name }) => name);
const start = (box: Sandbox, prompt: string, ...flags: string[]) =>
  box.json("new", ...flags, "--prompt", prompt, "--", ...AGENT);

async function startWorking(box: Sandbox): Promise<string> {
  const { name } = await start(box, "work");
  await until(async () => (await statusOf(box, name)).turn === "working", PATIENCE_MS);
  return name;
}

async function withDaemon(box: Sandbox, budget: object, more = {}) {
  installStandIns(box);
  setBudget(box, budget, more);
  let { child } = await box.start("daemon");
  return async function restart() {
    child.kill("SIGKILL");
    await once(child, "exit");
    ({ child } = await box.start("daemon"));
  };
}

describeWith(["tmux"], "the budget", () => {
  test("holds more agents than fit, and each answers in its own conversation", async ({ box }) => {
    await withDaemon(box, { memory: "500M" });
    const names: string[] = [];
    let [most, isDone] = [0, false];
    const counting = until(async () => {
      most = Math.max(most, (await box.sessionNames()).length);
      return isDone;
    }, 4 * PATIENCE_MS);
    for (const n of [0, 1, 2, 3]) names.push((await start(box, `quickly ${n}`)).name);
    await box.json("wait", ...names);
    const replies = await Promise.all(
      names.map((name, n) => box.json("send", name, `quickly again ${n}`, "--wait")),
    );
    isDone = true;
    await counting;

    expect(replies.map(({ reply }) => reply)).toEqual(
      names.map((_, n) => `The reply to quickly again ${n}.`),
    );
    expect(most).toBe(2);
    const budget = await box.json("budget");
    expect(budget).toMatchObject({ ok: true, limitBytes: 500 * MB, awake: 2, asleep: 2, queue: [] });
    for (const bytes of [budget.usedBytes, budget.savedBytes])
      expect(bytes / MB).toSatisfy((each) => each > 400 && each < 500);
    const sleeps = (await box.json("log")).events.filter(({ action }) => action === "sleep");
    expect(new Set(sleeps.map(({ by }) => by))).toEqual(new Set(["the budget"]));
  }, 180_000);

  test("queues fairly with a reason, is reordered and cancelled, and goes on through a restart", async ({
    box,
  }) => {
    const restart = await withDaemon(box, { memory: "300M" });
    const busy = await startWorking(box);
    const [one, two] = ["one", "two"].map((name) => join(box.write(`${name}/file`, ""), ".."));
    const queued = [];
    for (const folder of [one, one, one, two])
      queued.push(
        await start(box, `quickly ${queued.length}`, "--cwd", folder, "--env", "TOKEN=s3cr3t-value"),
      );
    const [a, b, c, d] = queued.map(({ name }) => name);
    expect(queued[0]).toMatchObject({
      queued: true,
      reason: expect.stringMatching(/number 1 in the queue.*1 agent that is working/),
    });
    expect(await queueOf(box)).toEqual([a, b, d, c]);
    expect(await box.json("budget", "move", c, "1")).toMatchObject({ place: 1 });
    await box.json(
      "prompts",
      "cancel",
      (await box.json("prompts")).prompts.find(({ name }) => name === b).id,
    );
    expect((await box.json("budget", "move", b, "1")).reason).toMatch(
      new RegExp(`^“.+” \\(${b}\\) is not in the queue`),
    );

    await restart();
    expect([await queueOf(box), await box.sessionNames()]).toEqual([[c, a, d], [busy]]);
    for (const file of ["moorage.db", "moorage.db-wal"])
      expect(readFileSync(join(box.profile, file), "latin1")).not.toContain("s3cr3t-value");
    await tell(box, busy, ["done"]);
    expect((await box.json("wait", a, c, d)).sessions.map(({ outcome }) => outcome)).toEqual([
      "finished",
      "finished",
      "finished",
    ]);
    const wakes = (await box.json("log")).events
      .filter(({ action }) => action === "wake")
      .sort((x, y) => x.at - y.at);
    expect(wakes.map(({ name }) => name)).toEqual([c, a, d]);
    expect(await agentOf(box, d)).toMatchObject({
      args: expect.arrayContaining(["--hold", "200"]),
      variables: { TOKEN: "s3cr3t-value" },
    });
    expect(await statusOf(box, b)).toMatchObject({ asleep: true, resumes: "claude" });
    expect((await box.json("send", b, "quickly at last", "--wait")).reply).toBe(
      "The reply to quickly at last.",
    );
  }, 180_000);

  test("says that it is filled by one that needs you; a wake is refused unless forced, and a shell never is", async ({
    box,
  }) => {
    await withDaemon(box, { memory: "300M" });
    const { name: sleeper } = await idleAgent(box, ...AGENT);
    const { name: asking } = await idleAgent(box, ...AGENT);
    expect((await statusOf(box, sleeper)).asleep).toBe(true);
    await tell(box, asking, ["ask"]);

    const later = await box.json("new", "--", ...AGENT);
    expect(later).toMatchObject({
      ok: true,
      queued: true,
      reason: expect.stringContaining("1 agent that needs you"),
    });
    expect((await box.json("wake", sleeper)).reason).toMatch(
      /no room.*1 agent that needs you\. Pass --force/,
    );
    expect(await box.json("new")).toMatchObject({ ok: true, queued: false });
    expect(await box.json("wake", sleeper, "--force")).toMatchObject({ ok: true });
    await tell(box, asking, ["done"]);
    await box.json("sleep", sleeper);
    await until(async () => (await box.sessionNames()).includes(later.name), 2 * PATIENCE_MS);
    await ready(box, later.name);
  }, 180_000);

  test("lets a person's prompt and click go before a script's, and spares the node that is being read", async ({
    box,
  }) => {
    await withDaemon(box, { memory: "300M" });
    const window = await connect(box);
    const { name: mine } = await idleAgent(box, ...AGENT);
    const { name: read } = await idleAgent(box, ...AGENT);
    const { nodeId, ref } = await statusOf(box, mine);
    const view = await window.view((await statusOf(box, read)).nodeId);
    const { name: scripted, reason } = await start(box, "quickly");
    expect(reason).toContain("1 agent that is being watched");
    await window.call("prompt.send", { session: ref, nodeId, id: "mine", text: "work" });
    expect(await queueOf(box)).toEqual([mine, scripted]);

    view.detach();
    await until(() => !window.status(read).watched);
    await window.call("node.wake", { nodeId });
    await until(async () => (await box.screen(mine)).includes("did work"));
    expect([await box.sessionNames(), await queueOf(box)]).toEqual([[mine], [scripted]]);
  }, 180_000);

  test("caps those that work, and lets a child work beside the parent that waits for it", async ({ box }) => {
    await withDaemon(box, { working: 1 });
    const [{ name: parent }, { name: other }] = [await idleAgent(box), await idleAgent(box)];
    await box.json("send", parent, "work");
    expect((await box.json("send", other, "quickly")).reason).toContain("At most 1 agent may work at once");
    const moorage = `${process.execPath} ${process.cwd()}/bin/moorage.js`;
    await tell(box, parent, [
      `run ${moorage} wait $(${moorage} new --prompt quickly -- claude) && echo $$ >~/waited`,
    ]);
    await box.pidFrom("waited");
    expect(await queueOf(box)).toEqual([other]);
    const child = (await box.json("status")).sessions.find((each) => each.parent === parent).name;
    expect((await box.json("send", child, "quickly, for a script")).reason).toContain("At most 1 agent");
    await tell(box, parent, ["done"]);
    expect((await box.json("wait", other)).sessions[0].outcome).toBe("finished");
  }, 180_000);

  test("has an agent with many prompts make way for another, and loses none of them", async ({ box }) => {
    await withDaemon(box, { memory: "300M" });
    const greedy = await startWorking(box);
    for (const n of [1, 2, 3, 4]) await box.json("send", greedy, `quickly ${n}`);
    const { name: other } = await start(box, "work");
    await tell(box, greedy, ["done"]);
    await until(async () => (await statusOf(box, other)).turn === "working", PATIENCE_MS);
    expect(await statusOf(box, greedy)).toMatchObject({ asleep: true, queued: 2 });
    await box.json("prompts", "first", (await box.json("prompts")).prompts.at(-1).id);
    await tell(box, other, ["done"]);
    await box.json("wait", greedy);
    expect((await box.screen(greedy)).match(/with \d+ earlier|did .*/g)).toEqual([
      "with 3 earlier",
      "did quickly 4",
      "did quickly 3",
    ]);
  }, 180_000);

  test("with no supervisor, a command makes room itself, or says that it cannot", async ({ box }) => {
    installStandIns(box);
    setBudget(box, { memory: "300M" });
    const { name: first } = await idleAgent(box, ...AGENT);
    const second = await startWorking(box);
    expect(await box.sessionNames()).toEqual([second]);
    expect((await start(box, "more")).reason).toMatch(/no room.*1 agent that is working/);
    expect((await box.json("send", first, "more")).reason).toMatch(/not sent.*1 agent that is working/);
    expect([(await box.json("status")).sessions.length, (await box.json("prompts")).prompts]).toEqual([
      2,
      [],
    ]);
  }, 180_000);

  test("with no supervisor, an agent whose turn has ended makes room, though nobody waited for it", async ({
    box,
  }) => {
    installStandIns(box);
    setBudget(box, { memory: "300M" });
    const { name: first } = await start(box, "quickly");
    await until(async () => (await start(box, "quickly too")).ok, PATIENCE_MS);
    expect((await statusOf(box, first)).asleep).toBe(true);
    expect((await box.json("wait", first)).sessions[0].outcome).toBe("finished");
  }, 180_000);

  test("is no longer waited on for a queued node that was started by force", async ({ box }) => {
    await withDaemon(box, { memory: "300M" });
    await startWorking(box);
    const { name, queued } = await box.json("new", "--", ...AGENT);
    expect([queued, (await box.json("wake", name, "--force")).ok]).toEqual([true, true]);
    expect((await box.json("wait", name, "--timeout", "20")).sessions[0].outcome).toBe("finished");
  }, 180_000);

  test("tells of an agent that is not installed also when room was made for it, and keeps its command", async ({
    box,
  }) => {
    await withDaemon(box, { memory: "500M" });
    await idleAgent(box, ...AGENT);
    const { ok, reason } = await box.json("new", "--", "qwen", "--hold", "5");
    expect([ok, reason]).toEqual([false, expect.stringMatching(/does not run.*Your shell finds no qwen/)]);
    expect([await box.sessionNames(), await queueOf(box)]).toEqual([[], []]);
    box.program("qwen", 'echo "$@" >~/ran; exec sleep 600');
    await box.json("send", reason.split(" ")[0], "quickly");
    await until(() => existsSync(join(box.home, "ran")));
  }, 180_000);

  test("keeps all of a person's prompts before a script's from another project", async ({ box }) => {
    await withDaemon(box, { memory: "300M" });
    const window = await connect(box);
    await startWorking(box);
    const mine = [];
    for (const id of ["one", "two", "three"]) {
      const { name } = await box.json("new", "--", ...AGENT);
      const { nodeId, ref } = await statusOf(box, name);
      await window.call("prompt.send", { session: ref, nodeId, id, text: "quickly" });
      mine.push(name);
    }
    const { name } = await start(box, "quickly", "--cwd", join(box.write("other/file", ""), ".."));
    expect(await queueOf(box)).toEqual([...mine, name]);
  }, 180_000);

  test("holds its queue through a broken settings file, refused clicks and a cancelled prompt", async ({
    box,
  }) => {
    await withDaemon(box, { memory: "300M" });
    const window = await connect(box);
    const busy = await startWorking(box);
    const { name } = await box.json("new", "--", ...AGENT);
    await box.json("send", name, "work");
    box.write("profile/settings.json", '{"budget": {"memory": "300M"');
    const { nodeId } = await statusOf(box, name);
    for (let click = 0; click < 30; click++)
      expect((await window.client.call("node.wake", { nodeId })).reason).toContain("no room");
    await box.json("prompts", "cancel", (await box.json("prompts")).prompts[0].id);
    expect([await queueOf(box), await box.sessionNames()]).toEqual([[name], [busy]]);
  }, 180_000);

  test("names the cause, and no figure, when tmux cannot be asked", async ({ box }) => {
    await withDaemon(box, {});
    await idleAgent(box, ...AGENT);
    expect((await box.json("budget")).usedBytes).toBeGreaterThan(200 * MB);
    box.program(
      "tmux",
      `case "$*" in *node-terminal*) echo "server busy" >&2; exit 1;; esac; exec ${programs.tmux.path} "$@"`,
    );
    expect(await box.json("budget")).toEqual({ ok: false, reason: "tmux failed: server busy" });
    rmSync(join(box.root, "bin/tmux"));
  });

  test("a prompt that is sent again the next day arrives once, and its reply is not kept so long", async ({
    box,
  }) => {
    installStandIns(box);
    const { call, clock, core } = await superviseHere(box);
    const input = {
      id: "0123abcd",
      place: { machine: "local", folder: box.home },
      command: ["claude"],
      prompt: "quickly",
    };
    const { name } = await call("node.create", input);
    const stored = () => query(box, "SELECT state, details ->> 'reply' AS reply FROM prompts");
    await until(async () => (await call("machine.status", { machine: "local" })) && stored()[0].reply);
    const now = clock.now();
    vi.spyOn(clock, "now").mockReturnValue(now + 24 * 3600_000);
    core.prompts.forgetOld();
    expect((await call("node.create", input)).queued).toBe(false);
    expect([stored(), (await box.screen(name)).match(/did .*/g)]).toEqual([
      [{ state: "done", reply: null }],
      ["did quickly"],
    ]);
  });

  test("a second call for the same new node makes no second node or prompt", async ({ box }) => {
    await withDaemon(box, {});
    const { call, seen } = await connect(box);
    const input = {
      id: "0123abcd",
      place: { machine: "local", folder: box.home },
      command: ["claude"],
      prompt: "quickly",
    };
    const [{ name }] = await Promise.all([call("node.create", input), call("node.create", input)]);
    await call("node.create", input);
    await box.json("wait", name);
    expect([seen.workspace.nodes.length, (await box.screen(name)).match(/did .*/g)]).toEqual([
      1,
      ["did quickly"],
    ]);

    // Its sender never heard the answer, and has changed the prompt.
    const { warnings } = await call("node.create", { ...input, prompt: "quickly, and better" });
    await box.json("wait", name);
    expect([seen.workspace.nodes.length, (await box.screen(name)).match(/did .*/g), warnings]).toEqual([
      1,
      ["did quickly", "did quickly, and better"],
      [expect.stringContaining("started it already")],
    ]);
  });
});
