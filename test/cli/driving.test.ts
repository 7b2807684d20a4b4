import { once } from "node:events";
import { readFileSync, rmSync } from "node:fs";
import { text } from "node:stream/consumers";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect } from "vitest";
import { inSessionQueue } from "../../src/core/sessions/handle.ts";
import { connect, query, superviseHere } from "../support/client.ts";
import { test } from "../support/fixture.ts";
import { onPath } from "../support/on-path.ts";
import { describeWith } from "../support/programs.ts";
import { MOORAGE, type Sandbox, signal, until } from "../support/sandbox.ts";
import { idleAgent, installStandIns, ready, tell } from "../support/stand-ins.ts";

const statusOf = async (box: Sandbox, name: string) =>
  (await box.json("status")).sessions.find((each) => each.name === name);
const timesTaken = async (box: Sandbox, name: string, prompt: string) =>
  (await box.screen(name)).split(`did ${prompt}\n`).length - 1;

/** A busy one runs tmux through a shell of its own. */
const KILL_SUPERVISOR =
  'up=$PPID; while [ "$(ps -o args= -p $up)" = "/bin/sh -s" ]; do up=$(($(ps -o ppid= -p $up))); done; kill -9 $up';

async function withDaemon(box: Sandbox) {
  installStandIns(box);
  const { name } = await idleAgent(box);
  let { child } = await box.start("daemon");
  async function restart(meanwhile = async () => {}) {
    child.kill("SIGKILL");
    await once(child, "exit");
    await meanwhile();
    ({ child } = await box.start("daemon"));
  }
  return { name, restart };
}

/** A command that goes on in the background. */
function begin(box: Sandbox, ...words: string[]) {
  const child = box.spawn(process.execPath, [MOORAGE, "--json", ...words]);
  return { child, reply: text(child.stdout).then(JSON.parse) };
}

describeWith(["tmux"], "a prompt", () => {
  test("is followed until it is taken, by an agent that begins its turn before it records it", async ({
    box,
  }) => {
    const { name } = await withDaemon(box);
    expect(await box.json("send", name, "belatedly")).toEqual({ ok: true, name, queued: false });
  });

  test("waits for a busy agent, keeps its order through a restart, and is in no command line", async ({
    box,
  }) => {
    const { name, restart } = await withDaemon(box);
    expect(await box.json("send", name, "first")).toEqual({ ok: true, name, queued: false });
    const second = begin(box, "send", name, "quickly, a secret", "--wait");
    await until(async () => (await statusOf(box, name)).queued === 1);
    expect(readFileSync(`/proc/${second.child.pid}/cmdline`, "utf8")).not.toContain("secret");
    expect(await box.json("send", name, "quickly, the third")).toMatchObject({ queued: true });
    expect((await box.json("wait", name, "--timeout", "0.3")).reason).toBe(
      `Timed out after 0.3 s. Still waiting for ${name}.`,
    );

    await restart(() => tell(box, name, ["done"]));
    expect(await second.reply).toMatchObject({
      queued: false,
      outcome: "finished",
      reply: "The reply to quickly, a secret.",
    });
    expect((await box.json("wait", name)).sessions).toMatchObject([{ name, outcome: "finished" }]);
    expect((await box.screen(name)).match(/(?<=did )(first|quickly.*)/g)).toEqual([
      "first",
      "quickly, a secret",
      "quickly, the third",
    ]);
    expect(query(box, "SELECT DISTINCT text FROM prompts")).toEqual([{ text: "" }]);
  });

  test.for(["load-buffer", "paste-buffer", "Enter"])(
    "arrives once if the supervisor is killed right after %s",
    async (step, { box }) => {
      const tmux = (await box.run("sh", ["-c", "command -v tmux"])).stdout.trim();
      box.program(
        "tmux",
        `case "$*" in *${step}*) if [ -e ~/armed ] && [ "\${*#*moorage-p}" != "$*" ]; then
        rm ~/armed; ${tmux} "$@"; ${KILL_SUPERVISOR}; exit; fi;; esac; exec ${tmux} "$@"`,
      );
      const { name } = await withDaemon(box);
      await box.start("daemon");
      box.write("home/armed", "");
      expect(await box.json("send", name, "quickly now", "--wait")).toMatchObject({
        reply: "The reply to quickly now.",
      });
      expect(() => rmSync(`${box.home}/armed`)).toThrow("ENOENT");
      expect([
        await timesTaken(box, name, "quickly now"),
        (await box.tmux("node-terminal", "list-buffers")).stdout,
      ]).toEqual([1, ""]);
    },
  );

  test("does not go into a draft, and can be edited or cancelled meanwhile", async ({ box }) => {
    const { name } = await withDaemon(box);
    await box.tmux("node-terminal", "send-keys", "-t", `=${name}:`, "-l", "quickly, mine");
    const [first, second] = [
      await box.json("send", name, "quickly one"),
      await box.json("send", name, "quickly two"),
    ];
    expect((await box.json("wait", name)).sessions).toMatchObject([
      { outcome: "needs-you", reason: expect.stringContaining("draft") },
    ]);
    expect(await box.json("prompts", "retry", first.id, "quickly, edited")).toMatchObject({ ok: true });
    expect(await box.json("prompts", "show", second.id)).toMatchObject({ text: "quickly two" });
    expect(await box.json("prompts", "cancel", second.id)).toMatchObject({ ok: true });
    await box.type(name, "");
    await until(() => timesTaken(box, name, "quickly, edited"));
    expect((await box.screen(name)).match(/(?<=did )quickly.*/g)).toEqual([
      "quickly, mine",
      "quickly, edited",
    ]);
  });

  test("is not said to need you for a question that has gone, however slow its next step", async ({
    box,
  }) => {
    installStandIns(box);
    const { name } = await idleAgent(box);
    const { core, call } = await superviseHere(box);
    await box.json("send", name, "quickly first", "--wait");
    await tell(box, name, ["ask"]);
    expect(await box.json("send", name, "quickly then")).toMatchObject({ reason: "Its agent needs you." });
    const { session } = await call("session.find", { machine: "local", name });
    const other = new EventTarget();
    void inSessionQueue(core.machines.get("local"), session, () => once(other, "done"));
    await tell(box, name, ["done"]);
    expect((await box.json("wait", name, "--timeout", "1")).reason).toContain("Timed out");
    other.dispatchEvent(new Event("done"));
    expect((await box.json("wait", name)).sessions).toMatchObject([{ outcome: "finished" }]);
    expect(await timesTaken(box, name, "quickly then")).toBe(1);
  });

  test("that cannot be delivered stays with its cause, holds up the next, and goes on a retry", async ({
    box,
  }) => {
    const { name } = await withDaemon(box);
    await box.json("sleep", name);
    box.program("claude", "exit 1");
    const { outcome, reason, queued } = await box.json("send", name, "quickly then", "--wait");
    expect([outcome, reason, queued]).toEqual([
      "needs-you",
      expect.stringContaining("could not be woken"),
      true,
    ]);
    expect((await box.json("send", name, "another")).reason).toContain("An earlier prompt was not delivered");
    const [{ id, state }] = (await box.json("prompts")).prompts;
    expect([state, (await box.json("log")).events.at(-1).action]).toEqual(["failed", "undelivered"]);

    installStandIns(box);
    await box.json("prompts", "retry", id);
    expect((await box.json("wait", name)).sessions).toMatchObject([{ outcome: "finished", reason: null }]);
    expect(await box.json("read", name)).toMatchObject({ reply: "The reply to quickly then." });
  });

  test("with no supervisor is delivered by the command itself, or refused and not kept", async ({ box }) => {
    installStandIns(box);
    const file = box.write("prompt.txt", "\ufeffthe task\r\n");
    const { name, ...started } = await box.json("new", "--prompt-file", file, "--", "claude");
    expect(started).toMatchObject({ ok: true, queued: false, folder: box.home });
    for (const words of [
      ["send", name, "more"],
      ["send", name, "more", "--wait"],
      ["wait", name],
      ["log", "--follow"],
    ])
      expect((await box.json(...words)).reason).toContain('start "moorage daemon"');
    await tell(box, name, ["done"]);
    expect((await box.json("wait", name)).sessions).toMatchObject([{ outcome: "finished" }]);
    expect([(await box.json("read", name)).reply, (await box.json("prompts")).prompts]).toEqual([
      "The reply to the task.",
      [],
    ]);
    expect(await box.moorage("new", "--prompt", "to nobody")).toMatchObject({ status: 2 });
  });

  test("does not undo a forced sleep", async ({ box }) => {
    const { name } = await withDaemon(box);
    for (const prompt of ["work", "more"]) await box.json("send", name, prompt);
    expect(await box.json("sleep", name, "--force")).toMatchObject({ ok: true });
    expect((await box.json("wait", name)).sessions).toMatchObject([
      { outcome: "needs-you", reason: expect.stringContaining("forced to sleep") },
    ]);
    expect(await statusOf(box, name)).toMatchObject({ asleep: true, crashedAt: null, queued: 1 });
  });

  test("is refused for an agent whose turns are not known", async ({ box }) => {
    installStandIns(box);
    await box.start("daemon");
    const { name } = await box.json("new", "--", "aider");
    await ready(box, name);
    expect((await box.json("send", name, "hello")).reason).toMatch(
      /cannot tell when aider is ready.*--force/,
    );
    expect((await box.json("wait", name)).reason).toContain("cannot tell when aider");
  });
});

describeWith(["tmux"], "wait", () => {
  test("gives each its own outcome, returns with the first on request, and rides out a restart", async ({
    box,
  }) => {
    const { name, restart } = await withDaemon(box);
    const names = [name, ...(await Promise.all([1, 2, 3].map(async () => (await idleAgent(box)).name)))];
    await Promise.all(names.map((each) => box.json("send", each, "work")));
    const log = box.spawn(process.execPath, [MOORAGE, "log", "--follow", "--json", "--limit", "1"]);
    let followed = "";
    log.stdout.on("data", (chunk) => (followed += chunk));
    const [all, any] = [begin(box, "wait", ...names), begin(box, "wait", ...names, "--any")];
    await tell(box, names[0], ["ask"]);
    expect((await any.reply).sessions).toMatchObject([{ name: names[0], outcome: "needs-you" }]);

    const { agent } = await statusOf(box, names[1]);
    await restart(async () => signal(agent.pid, "SIGKILL"));
    await box.json("kill", names[2], "--yes");
    await until(() => followed.includes('"end"'));
    await tell(box, names[3], ["done"]);
    expect((await all.reply).sessions.map(({ outcome }) => outcome)).toEqual([
      "needs-you",
      "crashed",
      "ended",
      "finished",
    ]);
    const events = () =>
      followed
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line))
        .map((event) => `${event.action} ${event.name}`);
    await expect
      .poll(events)
      .toEqual(expect.arrayContaining([`crash ${names[1]}`, `end ${names[2]}`, `finished ${names[3]}`]));
  });
});

describeWith(["tmux"], "a mark", () => {
  test("of a crash in an agent's first turn can be resumed, however slow the machine was to seal its variables", async ({
    box,
  }) => {
    installStandIns(box);
    box.program("openssl", `sleep 0.5; exec ${onPath("openssl")} "$@"`);
    await box.start("daemon");
    const { name } = await box.json("new", "--", "claude");
    expect(await box.json("send", name, "work")).toMatchObject({ queued: false });
    signal((await statusOf(box, name)).agent.pid, "SIGKILL");
    expect((await box.json("wait", name)).sessions).toMatchObject([{ outcome: "crashed" }]);
    expect(await box.json("wake", name)).toMatchObject({ ok: true });
  });

  test("of a crash comes only in a turn, and stays with the conversation until that is resumed", async ({
    box,
  }) => {
    const { name, restart } = await withDaemon(box);
    const { name: idle } = await idleAgent(box);
    await box.json("send", name, "work");
    const before = await statusOf(box, name);
    for (const each of [before, await statusOf(box, idle)]) signal(each.agent.pid, "SIGKILL");
    expect((await box.json("wait", name, idle)).sessions.map(({ outcome }) => outcome)).toEqual([
      "crashed",
      "ended",
    ]);
    await restart();
    expect(await statusOf(box, name)).toMatchObject({
      unread: { kind: "crashed" },
      resumes: "claude",
      conversation: before.conversation,
    });
    expect((await box.json("send", name, "go on")).reason).toContain(`moorage wake ${name}`);
    expect(await box.json("wake", name)).toMatchObject({ ok: true });
    expect([await ready(box, name), (await statusOf(box, name)).crashedAt]).toEqual([
      before.conversation,
      null,
    ]);
    expect((await box.json("log")).events.filter(({ action }) => action === "crash")).toMatchObject([
      { name },
    ]);
  });

  test("of a turn that ended unseen outlasts a restart, a sleep and a wake, until a window with the focus shows it", async ({
    box,
  }) => {
    const { name, restart } = await withDaemon(box);
    await box.json("send", name, "work");
    await restart(() => tell(box, name, ["done"]));
    const { unread, nodeId } = await until(async () =>
      statusOf(box, name).then((status) => status.unread && status),
    );
    expect(unread.kind).toBe("finished");
    for (const step of [
      () => box.json("sleep", name),
      restart,
      () => box.json("wake", name),
      () => box.json("sleep", name),
    ]) {
      await step();
      expect((await statusOf(box, name)).unread).toEqual(unread);
    }
    const window = await connect(box);
    await window.call("window.report", { visible: true, focused: false, readable: [nodeId] });
    expect((await statusOf(box, name)).unread).toEqual(unread);
    await window.call("window.report", { focused: true });
    expect(await statusOf(box, name)).toMatchObject({ unread: null, asleep: true });
  });
});

describeWith(["tmux"], "an agent that drives others", () => {
  test("by the command line reaches only its own, and answers nothing, until the user allows more", async ({
    box,
  }) => {
    const { name } = await withDaemon(box);
    const { name: other } = await idleAgent(box);
    let count = 0;
    async function asAgent(words: string) {
      const file = `${box.home}/reply-${count++}`;
      box.write(
        "home/order",
        `${process.execPath} ${MOORAGE} --json ${words} >${file}.new; mv ${file}.new ${file}`,
      );
      await tell(box, name, [`run sh order ${count}`]);
      return JSON.parse(await until(() => box.run("cat", [file]).then(({ stdout }) => stdout)));
    }
    const { name: child } = await asAgent("new --prompt work -- claude");
    await until(() => timesTaken(box, child, "work"));
    expect([(await statusOf(box, child)).parent, (await statusOf(box, other)).parent]).toEqual([name, null]);
    for (const words of [
      `send ${other} hello`,
      `send ${other} hello --force`,
      `sleep ${other}`,
      `kill ${other} --yes`,
      "reap",
    ])
      expect((await asAgent(words)).reason).toContain("only the nodes that it started");
    await tell(box, child, ["ask"]);
    for (const words of [`answer ${child} allow`, `send ${child} done --force`])
      expect((await asAgent(words)).reason).toContain("may not answer");
    expect(await asAgent(`kill ${child} --yes`)).toMatchObject({ ok: true });
    expect((await box.json("log")).events.at(-1).by).toBe(`the agent ${name}`);

    box.write("profile/settings.json", '{ "delegation": { "reach": "All" } }');
    expect(await asAgent(`sleep ${other}`)).toMatchObject({ ok: true });
  });

  test("through the MCP SDK's own client starts an agent, waits for it and reads its reply", async ({
    box,
  }) => {
    const { name: other } = await withDaemon(box);
    const client = new Client({ name: "test", version: "1" });
    await client.connect(
      new StdioClientTransport({
        command: process.execPath,
        args: [MOORAGE, "mcp"],
        env: box.env,
        cwd: box.home,
      }),
    );
    box.onDispose(() => client.close());
    const call = (name: string, input: object) => client.callTool({ name, arguments: input });
    const { name } = (await call("new", { agent: "claude", prompt: "quickly, a task" })).structuredContent;
    expect((await call("wait", { names: [name] })).structuredContent.sessions).toMatchObject([
      { name, outcome: "finished" },
    ]);
    expect((await call("read", { name })).structuredContent.reply).toBe("The reply to quickly, a task.");
    expect(await call("kill", { name: other })).toMatchObject({ isError: true });
    expect(await call("kill", { name })).toMatchObject({ isError: false });
    expect(await box.sessionNames()).toEqual([other]);
  });
});
