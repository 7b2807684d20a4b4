import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { describe, expect } from "vitest";
import { isRunning, MOORAGE, ROOT, signal, until } from "../support/sandbox.ts";
import { onTerminal } from "../support/terminal.ts";
import { test } from "./fixture.ts";
import { awkwardPrompts, heardOf, sendPiped, steps } from "./prompting.ts";
import { AGENTS, AgentTerminal } from "./rig.ts";

const ranIn = (box) =>
  existsSync(join(box.home, "project/ran")) ? readFileSync(join(box.home, "project/ran"), "utf8") : null;

describe.for(AGENTS)("%s", (agent) => {
  async function start(app, box, ...words: string[]) {
    const started = await box.json("new", "--cwd", "project", ...words, "--", agent);
    expect(started).toMatchObject({ ok: true });
    app.terminals.push(new AgentTerminal(box, agent, started.name));
    return app.terminals.at(-1);
  }
  const outcomeOf = async (box, name: string) => {
    const reply = await box.json("wait", name, "--timeout", "120");
    return reply.sessions?.[0] ?? { ...reply, ...(await box.json("prompts")) };
  };

  test("takes awkward prompts whole and in order: at once after new, in a turn, and asleep", async ({
    app,
    box,
  }) => {
    const sent = [
      "MOCK_BRIEF first",
      ...awkwardPrompts(1),
      "MOCK_ECHO before the sleep",
      "MOCK_ECHO after it",
    ];
    const terminal = await start(app, box, "--prompt", sent[0]);
    const { name } = terminal;
    for (const text of sent.slice(1, -1))
      expect(await sendPiped(box, name, text)).toMatchObject({ ok: true });
    expect(await outcomeOf(box, name)).toEqual({
      name,
      title: expect.any(String),
      outcome: "finished",
      reason: null,
      question: null,
      questionId: null,
    });
    expect(await box.json("read", name)).toMatchObject({
      reply: "mock-echo before the sleep",
      question: null,
    });

    await app.sleepWhenIdle(terminal);
    const { unread } = app.status(terminal);
    expect(await box.json("read", name)).toMatchObject({ reply: "mock-echo before the sleep" });
    expect([(await outcomeOf(box, name)).outcome, app.status(terminal).asleep, unread.kind]).toEqual([
      "finished",
      true,
      "finished",
    ]);
    expect(await sendPiped(box, name, sent.at(-1), "--wait")).toMatchObject({
      queued: false,
      outcome: "finished",
      reply: "mock-echo after it",
    });
    expect([heardOf(box, sent), ranIn(box)]).toEqual([sent.map((_, index) => index), null]);

    const clear = ["claude", "gemini", "qwen"].includes(agent) ? "/clear" : "/new";
    expect(await box.json("send", name, clear)).toMatchObject({ ok: true });
    expect(await box.json("send", name, "MOCK_COUNT", "--wait")).toMatchObject({
      reply: "mock-earlier-turns=0.",
    });
  });

  test("gives no earlier reply for a turn that failed, and has not crashed when it is quit in one", async ({
    app,
    box,
  }) => {
    const terminal = await app.launch(agent);
    const { name } = terminal;
    await box.json("send", name, "MOCK_ECHO an earlier reply", "--wait");
    const why = expect.stringMatching(/error/);
    expect(await box.json("send", name, "MOCK_ERROR", "--wait")).toMatchObject({
      outcome: "finished",
      reply: null,
      reason: why,
    });
    expect(await box.json("read", name)).toMatchObject({ reply: null, warnings: [why] });

    const { unread } = app.status(terminal);
    await box.json("send", name, "MOCK_SLOW");
    await terminal.shows(/tick 2/);
    expect(app.status(terminal).unread).toEqual(unread);
    const { pid } = app.status(terminal).agent;
    const person = onTerminal(box, ["attach", name]);
    await until(() => person.output.includes("tick"));
    person.pty.write({ claude: "/exit", codex: "/quit" }[agent] ?? "");
    await until(async () => {
      await delay(400);
      if (isRunning(pid))
        person.pty.write(["claude", "codex"].includes(agent) ? "\r" : agent === "pi" ? "\x04" : "\x03");
      return !isRunning(pid);
    }, 30_000);
    expect([(await outcomeOf(box, name)).outcome, app.status(terminal).crashedAt]).toEqual(["ended", null]);
  });

  test("killed in a turn, is told to have crashed, and is resumed with the prompt that waited", async ({
    app,
    box,
  }) => {
    const terminal = await app.typeByHand(agent);
    const { name } = terminal;
    expect(await box.json("send", name, "MOCK_PLAIN one", "--wait")).toMatchObject({
      reply: "mock-plain-done",
    });
    await terminal.hasReadProfile();
    expect(await box.json("send", name, "MOCK_SLOW two")).toMatchObject({ queued: false });
    expect(await box.json("send", name, "MOCK_ECHO three")).toMatchObject({ queued: true });
    await terminal.shows(/tick \d/);
    const group = Number(
      (await box.run("ps", ["-o", "pgid=", "-p", String(app.status(terminal).agent.pid)])).stdout,
    );
    for (const pid of (await box.run("pgrep", ["-g", String(group)])).stdout.match(/\d+/g))
      signal(Number(pid), "SIGKILL");
    expect(await outcomeOf(box, name)).toMatchObject({ outcome: "crashed" });
    expect(app.status(terminal)).toMatchObject({ unread: { kind: "crashed" }, resumes: agent, queued: 1 });
    expect((await box.json("log")).events.filter(({ action }) => action === "crash")).toHaveLength(1);

    expect(await box.json("wake", name)).toMatchObject({ ok: true });
    expect(await outcomeOf(box, name)).toMatchObject({ outcome: "finished" });
    expect(await box.json("read", name)).toMatchObject({ reply: "mock-echo three" });
    expect(heardOf(box, ["MOCK_PLAIN one", "MOCK_SLOW two", "MOCK_ECHO three"])).toEqual([0, 1, 2]);
  });

  test("needs you at a picker of its own, and takes the prompt once that is closed", async ({ app, box }) => {
    const terminal = await app.typeByHand(agent);
    const { name } = terminal;
    await box.json("send", name, "MOCK_ECHO first", "--wait");
    await terminal.say(agent === "opencode" ? "/models" : "/model");
    await terminal.shows(/select (a )?model|configured providers|search models/i);
    expect(await box.json("send", name, "MOCK_ECHO second", "--wait")).toMatchObject({
      queued: true,
      outcome: "needs-you",
    });
    await terminal.press("Escape");
    await expect.poll(async () => (await box.json("read", name)).reply).toBe("mock-echo second");
    expect(heardOf(box, ["MOCK_ECHO first", "MOCK_ECHO second"])).toEqual([0, 1]);
  });

  test("takes a prompt beside a shell that has the keyboard, and while its history is being read", async ({
    app,
    box,
  }) => {
    const terminal = await app.typeByHand(agent);
    const { name } = terminal;
    await terminal.ready();
    await box.tmux(
      "node-terminal",
      "copy-mode",
      "-t",
      `=${name}:`,
      ";",
      "split-window",
      "-l",
      "8",
      "-t",
      `=${name}:`,
    );
    expect(await box.json("send", name, "MOCK_ECHO beside", "--wait")).toMatchObject({
      reply: "mock-echo beside",
    });
    expect(await terminal.screen()).not.toContain("beside");
  });

  test("tells apart three that have one prompt in one folder", async ({ app, box }) => {
    const terminals = await Promise.all(
      [1, 2, 3].map(() => start(app, box, "--prompt", "MOCK_ECHO the same")),
    );
    for (const { name } of terminals)
      expect(await outcomeOf(box, name)).toMatchObject({ outcome: "finished" });
    for (const [index, { name }] of terminals.entries())
      await box.json("send", name, `MOCK_ECHO ${index}`, "--wait");
    for (const [index, terminal] of terminals.entries()) {
      await app.sleepWhenIdle(terminal);
      expect(await box.json("read", terminal.name)).toMatchObject({ reply: `mock-echo ${index}` });
    }
  });

  test("keeps a conversation that begins after another has started in its folder", async ({ app, box }) => {
    async function open() {
      const terminal = await start(app, box);
      await app.turnBecomes(terminal, "idle");
      return terminal;
    }
    const [first, typed] = [await open(), await open(), await open()];
    // Its record then begins with a notice.
    if (agent === "gemini") await box.json("send", first.name, "/memory reload", "--wait");
    expect(await box.json("send", first.name, "MOCK_ECHO first", "--wait")).toMatchObject({
      reply: "mock-echo first",
    });
    await open();
    await app.sleepWhenIdle(first);
    expect(await box.json("send", first.name, "MOCK_COUNT", "--wait")).toMatchObject({
      reply: "mock-earlier-turns=1.",
    });

    // Gemini cannot resume this one, which is then kept awake.
    await typed.say("MOCK_PLAIN");
    await typed.shows(/mock-plain-done/);
    await app.turnBecomes(typed, "idle");
    await app.sleepWhenIdle(typed).catch((error) => expect(agent, error.message).toBe("gemini"));
    expect(await box.json("send", typed.name, "MOCK_COUNT", "--wait")).toMatchObject({
      reply: "mock-earlier-turns=1.",
    });
  });

  test.skipIf(agent === "pi")(
    "is allowed and denied only what was read, and a forced No never approves",
    async ({ app, box }) => {
      const terminal = await start(app, box);
      const { name } = terminal;
      const command = (word: string) => ({ command: `echo ${word} >>ran` });
      async function ask(...calls: object[]) {
        const asked = await sendPiped(box, name, steps(...calls), "--wait");
        expect(asked).toMatchObject({
          outcome: "needs-you",
          queued: false,
          question: expect.stringContaining(calls[0].command),
        });
        return asked;
      }

      const { questionId } = await ask(command("one"), command("two"));
      expect(await box.json("answer", name, "allow")).toMatchObject({
        ok: true,
        question: expect.stringContaining("echo one"),
      });
      await terminal.shows(/echo two/);
      await app.turnBecomes(terminal, "needs-you");
      for (const flags of [[], ["--question", questionId]])
        expect((await box.json("answer", name, "allow", ...flags)).reason).toMatch(
          /have not read|Nothing is being asked/,
        );
      expect((await outcomeOf(box, name)).question).toContain("echo two");
      expect(await box.json("answer", name, "deny")).toMatchObject({ ok: true });
      expect(await outcomeOf(box, name)).toMatchObject({ outcome: "finished" });

      const { question } = await ask({ command: `echo ${"a long command ".repeat(300)}>>ran` });
      expect((await box.json("send", name, "go ahead", "--force")).reason).toContain("does not name");
      expect(
        await box.json("send", name, /(\d)\. No\b/.exec(question)?.[1] ?? "no", "--force", "--wait"),
      ).toMatchObject({ outcome: "finished" });
      expect(ranIn(box)).toBe("one\n");

      // The others may write in their project unasked.
      if (agent === "codex" || agent === "opencode") return;
      const write = join(box.home, "project/new file.txt");
      for (const answer of ["deny", "allow"]) {
        expect((await sendPiped(box, name, steps({ write }), "--wait")).question).toContain(write);
        expect(await box.json("answer", name, answer)).toMatchObject({ ok: true });
        expect([(await outcomeOf(box, name)).outcome, existsSync(write)]).toEqual([
          "finished",
          answer === "allow",
        ]);
      }
    },
  );

  test.skipIf(["codex", "opencode"].includes(agent))(
    "in a folder that it does not trust needs you, and the prompt waits",
    async ({ app, box }) => {
      const path = box.write("home/other/.pi/settings.json", "{}").replace("/.pi/settings.json", "");
      const trust = [
        "home/.gemini/trustedFolders.json",
        "home/.qwen/trustedFolders.json",
        "home/.pi/agent/trust.json",
        "home/.copilot/config.json",
      ];
      const before = trust.map((file) => readFileSync(join(box.root, file)));
      const { name } = await start(app, box, "--cwd", path, "--prompt", "MOCK_ECHO trusted");
      expect(await outcomeOf(box, name)).toMatchObject({
        outcome: "needs-you",
        question: expect.stringMatching(/trust/i),
      });
      expect((await box.json("answer", name, "allow")).reason).toMatch(/not recognised.*trust/is);
      const option = { claude: "Yes, I trust", pi: "Trust" }[agent] ?? "1";
      expect(await box.json("send", name, option, "--force")).toMatchObject({ ok: true });
      expect(await outcomeOf(box, name)).toMatchObject({ outcome: "finished" });
      expect(await box.json("read", name)).toMatchObject({ reply: "mock-echo trusted" });
      // The agent itself has noted that choice.
      trust.forEach((file, index) => void box.write(file, before[index]));
    },
  );
});

if (AGENTS.includes("claude")) {
  const REPLY = "mock-echo from the second";

  test("each question of a subagent of claude is one of its own, however alike", async ({ app, box }) => {
    const terminal = await app.launch("claude");
    const { name } = terminal;
    const commands = ["echo s >>ran", "echo s >>ran", "echo s >ran"].map((command) => ({ command }));
    const input = { description: "Write", prompt: steps(...commands), run_in_background: false };
    await sendPiped(box, name, steps({ tool: "Agent", input }));
    const ids = [];
    for (const answer of ["allow", "allow", "deny"]) {
      const { questionId } = await until(() => box.json("read", name).then((read) => read.question && read));
      for (const old of ids)
        expect((await box.json("answer", name, "allow", "--question", old)).ok).toBe(false);
      expect(await box.json("answer", name, answer, "--question", questionId)).toMatchObject({ ok: true });
      ids.push(questionId);
    }
    expect(ranIn(box)).toBe("s\ns\n");
  });

  test("claude is not sent what somebody adds to a prompt, and a command that it lacks is no success", async ({
    app,
    box,
  }) => {
    const terminal = await app.launch("claude");
    const { name } = terminal;
    const tmux = (await box.run("sh", ["-c", "command -v tmux"])).stdout.trim();
    box.program(
      "tmux",
      `${tmux} "$@" || exit; case "$*" in *paste-buffer*moorage-paste*) ${tmux} -L node-terminal send-keys -t =${name}: -l ' /*';; esac`,
    );
    await terminal.ready();
    await box.json("send", name, "MOCK_ECHO rm -rf build");
    expect((await box.json("wait", name)).sessions).toMatchObject([
      { outcome: "needs-you", reason: expect.stringContaining("not this alone") },
    ]);
    expect(heardOf(box, [""])).toEqual([]);
    rmSync(join(box.root, "bin/tmux"));
    await terminal.press("Enter");
    await expect.poll(async () => (await box.json("prompts")).prompts).toEqual([]);
    await box.json("wait", name);
    expect((await box.json("send", name, "/revieww the diff")).reason).toContain("has none of that name");
  });

  test("claude starts a second agent by the command line, waits for it and reads its reply", async ({
    app,
    box,
  }) => {
    box.program("moorage", `exec ${process.execPath} ${MOORAGE} "$@"`);
    const { name: other } = await box.json("new", "--title", "another's");
    const script = `name=$(moorage new --title second --prompt 'MOCK_''ECHO from the second' -- claude); moorage wait $name; moorage read $name; moorage kill ${other} --yes; :`;
    const first = await app.typeByHand("claude", "claude --allowedTools Bash");
    const { reply } = await sendPiped(box, first.name, steps({ command: script }), "--wait");
    expect(reply).toMatch(new RegExp(`finished.*${REPLY}.*only the nodes that it started`));
    expect((await box.json("status")).sessions.find(({ title }) => title === "second").parent).toBe(
      first.name,
    );
  });

  test("the manual's script fans a task out over folders, and gathers the answers", async ({
    app: _app,
    box,
  }) => {
    box.program("moorage", `exec ${process.execPath} ${MOORAGE} "$@"`);
    const script = /```sh\n(#!\/bin\/sh\n.*?)```/s.exec(
      readFileSync(join(ROOT, "docs/prompts.md"), "utf8"),
    )[1];
    expect(script.trimEnd().split("\n").length).toBeLessThanOrEqual(10);
    const folders = ["project/api", "project/web app", "project/docs"];
    for (const folder of folders) box.write(`home/${folder}/file`, "");
    const { stdout } = await box.run(box.write("fan-out", script, 0o755), [
      "MOCK_ECHO all is well",
      ...folders,
    ]);
    expect(stdout.match(/^## .*\nmock-echo all is well$/gm)).toEqual(
      folders.map((folder) => `## ${folder}\nmock-echo all is well`),
    );
    expect((await box.json("status")).sessions.map(({ folder }) => folder)).toEqual(
      folders.map((folder) => join(box.home, folder)),
    );
  });

  test("claude does the same through MCP", async ({ app, box }) => {
    const server = { command: process.execPath, args: [MOORAGE, "mcp"] };
    const config = box.write("mcp.json", JSON.stringify({ mcpServers: { moorage: server } }));
    const first = await app.typeByHand("claude", `claude --mcp-config ${config} --allowedTools mcp__moorage`);
    await first.ready();
    const prompt = steps(
      {
        tool: "mcp__moorage__new",
        input: { agent: "claude", title: "second", prompt: "MOCK_ECHO from the second" },
      },
      { tool: "mcp__moorage__wait", input: { names: ["second"] } },
      { tool: "mcp__moorage__read", input: { name: "second" } },
    );
    expect((await sendPiped(box, first.name, prompt, "--wait")).reply).toContain(REPLY);
    expect((await box.json("status")).sessions.find(({ title }) => title === "second").parent).toBe(
      first.name,
    );
  });
}

if (AGENTS.includes("gemini"))
  test("gemini is not given the conversation of one that ran elsewhere in its folder", async ({
    app,
    box,
  }) => {
    const terminal = await app.launch("gemini");
    await terminal.ready();
    const { stdout } = await box.run("bash", [
      "-lc",
      "cd project; gemini -p 'MOCK_ECHO stranger' </dev/null",
    ]);
    expect(stdout).toContain("mock-echo stranger");
    await terminal.prompt("MOCK_PLAIN", /mock-plain-done/);
    await app.turnBecomes(terminal, "idle");
    expect((await box.json("read", terminal.name)).reply ?? "").not.toContain("stranger");
    expect(await box.json("send", terminal.name, "MOCK_ECHO mine", "--wait")).toMatchObject({
      reply: "mock-echo mine",
    });
  });

if (AGENTS.includes("codex")) {
  test("inside the sandbox of codex, a command names the cause and the way round", async ({ app, box }) => {
    const { name } = await app.launch("codex");
    const command = `${process.execPath} ${MOORAGE} status`;
    const { reply } = await sendPiped(box, name, steps({ command, isSandboxed: true }), "--wait");
    expect(reply).toMatch(/sandbox is the usual cause.*outside its sandbox.*moorage mcp/);
  });

  test("the update dialog of codex needs you, and a prompt installs nothing", async ({ app, box }) => {
    box.write(
      "home/.codex/version.json",
      JSON.stringify({ latest_version: "9.9.9", last_checked_at: new Date() }),
    );
    const { name } = await app.typeByHand("codex", "codex -c check_for_update_on_startup=true");
    expect(await box.json("send", name, "MOCK_ECHO later", "--wait")).toMatchObject({
      queued: true,
      outcome: "needs-you",
      question: expect.stringContaining("Update available"),
    });
    expect(await box.json("send", name, "skip", "--force", "--wait")).toMatchObject({
      outcome: "finished",
      reply: "mock-echo later",
    });
  });
}
