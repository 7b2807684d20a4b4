import { once } from "node:events";
import { appendFileSync, existsSync, readFileSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { VERSION } from "../../src/protocol/version.ts";
import { query, supervise } from "../support/client.ts";
import { test } from "../support/fixture.ts";
import { installOlder } from "../support/other-version.ts";
import { describeWith } from "../support/programs.ts";
import { connectRelay, installMoorage, startRelayHost } from "../support/relay.ts";
import { MOORAGE, until } from "../support/sandbox.ts";
import { startSshd } from "../support/sshd.ts";
import { installStandIns, tell } from "../support/stand-ins.ts";
import { onTerminal } from "../support/terminal.ts";

describeWith(["tmux", "sshd"], "a relay", () => {
  test.concurrent("twenty prompts under a small budget are answered while the link is cut", async ({
    box,
    expect,
  }) => {
    const { far, wire } = await startRelayHost(box);
    installStandIns(far);
    const home = await supervise(box);
    await home.call("relay.add", { destination: "far" });
    const tab = await connectRelay(box, "far", far);
    const began = Date.now();
    for (const [name, value] of Object.entries({
      "budget.memory": "300M",
      "budget.working": 1,
      "reaper.psiFullAvg60": 100,
    }))
      await tab.call("profile.setSetting", { name, value });

    // While this one works, no other may.
    const create = (prompt: string) =>
      tab.call("node.create", {
        place: { machine: "local", folder: "~" },
        command: ["claude", "--hold", "100"],
        prompt,
      });
    const gate = await create("hold on");
    await until(() => tab.status(gate.name)?.turn === "working");
    const nodes = [];
    for (const n of [0, 1, 2, 3]) nodes.push(await create(`quickly ${n}.0`));
    for (const [n, { nodeId }] of nodes.entries())
      for (const turn of [1, 2, 3, 4]) {
        const wanted = { session: tab.node(nodeId).session, nodeId, id: `p${n}${turn}` };
        await tab.call("prompt.send", { ...wanted, text: `quickly ${n}.${turn}` });
      }
    await until(() => tab.seen.prompts.length === 20);

    await until(
      async () => (await tab.call("machine.history", { machine: "local", since: began })).used.length > 0,
    );
    wire.down();
    await tab.client.closed;
    const cutAt = Date.now();
    await tell(far, gate.name, ["done"]);
    await far.json("wait", ...nodes.map(({ name }) => name));
    const saved = `SELECT 1 FROM memory_points JOIN memory_series ON id = series WHERE name = ' saved' AND kilobytes > 0 AND at > ${cutAt / 1000}`;
    await until(() => query(far, saved).length > 0, 30_000);
    const backAt = Date.now();
    wire.up();

    const again = await connectRelay(box, "far", far);
    await until(() => again.seen.sessions.length === 5);
    expect(again.seen.prompts).toEqual([]);
    for (const [n, { nodeId }] of nodes.entries()) {
      const { session, conversation } = again.node(nodeId);
      expect((await again.call("turn.read", { session, nodeId })).reply).toBe(`The reply to quickly ${n}.4.`);
      const transcript = (await far.run("sh", ["-c", `cat .claude/projects/*/${conversation.id}.jsonl`]))
        .stdout;
      expect(transcript.match(/The reply to quickly [\d.]+/g)).toEqual(
        [0, 1, 2, 3, 4].map((turn) => `The reply to quickly ${n}.${turn}.`),
      );
    }
    const { events } = await again.call("profile.log", { limit: 100 });
    expect(events.filter(({ by, at }) => by === "the budget" && at > cutAt).length).toBeGreaterThan(2);
    const history = await again.call("machine.history", { machine: "local", since: began });
    const isAway = ([at]) => at > cutAt && at <= backAt;
    expect(history.used.filter(([, bytes]) => bytes === null)).toEqual([]);
    expect([history.used[0][0] <= cutAt, history.saved.some(isAway)]).toEqual([true, true]);
    expect(await box.sessionNames()).toEqual([]);
  }, 180_000);

  test.concurrent("a laptop that falls silent stops watching, and knows when it last heard", async ({
    box,
    expect,
  }) => {
    const { far, wire, owner } = await startRelayHost(box);
    const [there, home] = [await owner(), await supervise(box)];
    await home.call("relay.add", { destination: "far" });
    const tab = await connectRelay(box, "far", far);
    const node = await tab.newNode();
    const view = await tab.view(node.id);
    view.write("echo $((6 * 7))\r");
    await until(() => view.output.includes("42") && there.status(node.session.name).watched);
    expect((await far.json("focus", node.session.name)).reason).toContain("relay tab on another computer");

    const frozenAt = Date.now();
    const thaw = wire.freeze();
    view.write("touch stale\r");
    await tab.client.closed;
    expect(view.gaps).toBe(1);
    const [{ link, seenAt }] = (await home.call("relay.list")).relays;
    expect([link, Math.abs(seenAt - frozenAt) < 5000]).toEqual(["reconnecting", true]);
    // By the time that it is back, the far side has let the old connection go, with all that is held up on it.
    const next = await connectRelay(box, "far", far);
    expect(there.status(node.session.name).watched).toBe(false);
    thaw();
    const again = await next.view(node.id);
    again.write("echo $((7 * 8))\r");
    await until(() => again.output.includes("56"));
    expect(await far.screen(node.session.name)).not.toContain("stale");

    await home.call("relay.forget", { destination: "far" });
    expect([(await home.call("relay.list")).relays, await far.sessionNames()]).toEqual([
      [],
      [node.session.name],
    ]);
  }, 90_000);

  test.concurrent("a lone command outlasts its link, and sends a long prompt up a slow one", async ({
    box,
    expect,
  }) => {
    const { far, wire, logins } = await startRelayHost(box);
    installStandIns(far);
    const { name } = await far.json("new", "--prompt", "slowly", "--", "claude");
    await until(async () => (await far.json("status")).sessions[0].turn === "working");
    wire.bytesPerSecond = 12_000;
    const text = "word.".repeat(30_000);
    const sent = await box.run(process.execPath, [MOORAGE, "send", name, "--relay", "far"], { input: text });
    expect([sent.status, logins()]).toEqual([0, 1]);
    wire.bytesPerSecond = 0;
    const [{ id }] = (await box.json("prompts", "--relay", "far")).prompts;
    expect((await far.json("prompts", "show", id)).text).toBe(text);
    expect((await box.json("prompts", "cancel", id, "--relay", "far")).ok).toBe(true);

    await until(async () => (await far.json("guests")).connected.length === 0);
    const waiting = box.json("wait", name, "--relay", "far");
    await until(async () => (await far.json("guests")).connected.length > 0);
    wire.down();
    await tell(far, name, ["done"]);
    await until(async () => (await far.json("guests")).connected.length === 0);
    await far.json("wait", name);
    wire.up();
    expect((await waiting).sessions).toMatchObject([{ name, outcome: "finished" }]);
  }, 120_000);

  test("one that a command could not reach is tried again for the next window", async ({ box }) => {
    const { wire } = await startRelayHost(box);
    await box.json("relays", "--add", "far");
    const home = await supervise(box);
    wire.down();
    expect((await box.json("ls", "--relay", "far")).reason).toContain("could not be reached");
    wire.up();
    const links = [];
    home.client.subscribe("relays", ([{ link }]) => links.push(link));
    expect(await until(() => links.find((link) => link === "up"))).toBe("up");
  });

  test("asks ssh's questions in the window, once for all its connections", async ({ box }) => {
    const { far, logins } = await startRelayHost(box, { known: false, passphrase: "open sesame" });
    const home = await supervise(box);
    expect((await home.client.call("relay.add", { destination: "far" })).reason).toContain(
      "ssh has a question",
    );
    const asked = [];
    home.client.subscribe("questions", ([question]) => {
      if (!question) return;
      asked.push(question.kind);
      const answer = question.kind === "confirm" ? "yes" : "open sesame";
      void home.client.call("machine.answerSsh", { questionId: question.id, answer });
    });
    await home.call("relay.add", { destination: "far" });
    await connectRelay(box, "far", far);
    expect([(await box.json("status", "--relay", "far")).ok, asked, logins()]).toEqual([
      true,
      ["confirm", "secret"],
      1,
    ]);
  });

  test("says what is missing there, and which two versions cannot talk", async ({ box }) => {
    const { far, machine } = await startSshd(box);
    const home = await supervise(box);
    await home.call("machine.find", { destination: "far" });
    async function outcome() {
      const { reason } = await home.client.call("relay.add", { destination: "far" });
      return { reason, ...(await home.call("relay.offered", { machine })) };
    }
    const says = (pattern: RegExp, isRunning: boolean) => ({
      ok: true,
      isRunning,
      reason: expect.stringMatching(pattern),
    });
    expect(await outcome()).toEqual(says(/not installed on far.*npm install/, false));

    far.program(
      "moorage",
      `[ "$1" = --version ] && echo 0.0.2 || { echo "error: unknown command '$1'" >&2; exit 2; }`,
    );
    expect(await outcome()).toEqual(
      says(new RegExp(`0\\.0\\.2, which has no relay.*${VERSION.release}`), false),
    );
    far.program("moorage", "echo 'env: node: No such file' >&2; exit 127");
    expect(await outcome()).toEqual(says(/did not start on far.*node: No such file/, false));

    const older = installOlder(far);
    installMoorage(far, join(older.folder, "bin/moorage.js"));
    await older.start(["daemon"]);
    expect(await outcome()).toEqual(
      says(new RegExp(`0\\.0\\.1 .* there and ${VERSION.release} .* here`), true),
    );
    older.upgrade();
    expect(await outcome()).toEqual(says(new RegExp(`0\\.0\\.1 .* not ${VERSION.release} .*restart`), true));
    // It is not the supervisor here that is offered a restart.
    const terminal = onTerminal(box, ["status", "--relay", "far"]);
    expect([await terminal.exited, terminal.output.includes("Restart it?")]).toEqual([1, false]);

    far.write("home/.bash_profile", "export MOORAGE_HOME=~/another\n");
    installMoorage(far);
    appendFileSync(join(far.home, ".bash_profile"), "MOORAGE_HOME=~/another\n");
    expect(await outcome()).toEqual(says(/not running.*moorage daemon install/, false));
    expect((await home.call("relay.list")).relays).toEqual([]);
  });

  test("commands are answered there, by one login, and never from here", async ({ box }) => {
    const { far, wire, daemon, logins } = await startRelayHost(box);
    installStandIns(far);
    const there = (...words: string[]) => box.json(words[0], "--relay", "far", ...words.slice(1));
    const here = await box.json("new");
    box.env.SECRET_OF_THE_LAPTOP = "kept";
    const { name, folder } = await there("new", "--prompt", "quickly first", "--", "claude");
    expect([folder, logins()]).toEqual([realpathSync(far.home), 1]);
    const [{ agent }] = (await there("status")).sessions;
    expect(readFileSync(`/proc/${agent.pid}/environ`, "utf8")).not.toContain("SECRET_OF_THE_LAPTOP");

    const { child } = await box.start("daemon");
    expect((await there("send", name, "quickly é世界", "--wait")).reply).toBe("The reply to quickly é世界.");
    const before = logins();
    expect((await there("ls")).sessions.map((each) => each.name)).toEqual([name]);
    expect((await there("search", "first")).matches).toMatchObject([{ name }]);
    expect((await there("kill", here.name, "--yes")).reason).toContain("no such session");
    const asAgent = await box.run(process.execPath, [MOORAGE, "kill", name, "--yes", "--relay", "far"], {
      env: { CLAUDECODE: "1" },
    });
    expect(asAgent.stderr).toContain("An agent may prompt, sleep and end only the nodes that it started");
    expect((await box.moorage("ls", "--relay", "far", "--host", "far")).status).toBe(2);
    expect((await box.json("ls", "--relay", "")).reason).toMatch(/empty/);
    expect(logins()).toBe(before);

    // A wait outlasts its link.
    await tell(far, name, ["slowly"]);
    await until(async () => (await far.json("status")).sessions[0].turn === "working");
    const waiting = there("wait", name);
    await until(async () => (await far.json("guests")).connected.length > 0);
    wire.cut();
    await until(() => logins() > before);
    await tell(far, name, ["done"]);
    expect((await waiting).sessions).toMatchObject([{ name, outcome: "finished" }]);

    expect((await there("kill", name, "--yes")).ended).toMatchObject([{ name }]);
    daemon.kill("SIGKILL");
    child.kill("SIGTERM");
    await Promise.all([once(daemon, "exit"), once(child, "exit")]);
    expect(await there("ls")).toEqual({ ok: false, reason: expect.stringContaining("is not running") });
    expect(await box.sessionNames()).toEqual([here.name]);
  });

  test("attach types for its owner, only shows for a viewer, and passes no copy on", async ({ box }) => {
    const { far, share } = await startRelayHost(box);
    installStandIns(far);
    const { name } = await far.json("new");
    await until(async () => (await far.screen(name)).includes("$"));
    await share("eye", "--view");
    const [typing, watching] = ["far", "eye"].map((relay) =>
      onTerminal(box, ["attach", name, "--relay", relay]),
    );
    await until(() => typing.output.includes("$") && watching.output.includes("$"));
    watching.pty.write("touch by-viewer\r");
    typing.pty.write(`printf '\\033]52;c;c3RvbGVu\\007'; echo $((6 * 7))\r`);
    await until(() => typing.output.includes("42") && watching.output.includes("42"));
    expect([typing, watching].filter(({ output }) => output.includes("\x1b]"))).toEqual([]);

    typing.pty.write("touch by-owner\r\x1d");
    expect(await typing.exited).toBe(0);
    await until(() => existsSync(join(far.home, "by-owner")));
    await far.json("guests", "--cut-off", "eye");
    expect([await watching.exited, existsSync(join(far.home, "by-viewer"))]).toEqual([1, false]);
    expect(watching.output).toContain("cut this key off");
  });
});

const PROFILES = {
  bash: [".bashrc", ".bash_profile", (path) => `export PATH=${path}:$PATH MOORAGE_HOME=~/../profile`],
  zsh: [".zshenv", ".zshrc", (path) => `export PATH=${path}:$PATH MOORAGE_HOME=~/../profile`],
  fish: [
    ".config/fish/conf.d/a.fish",
    ".config/fish/config.fish",
    (path) => `status is-interactive; and set -x PATH ${path} $PATH; and set -x MOORAGE_HOME ~/../profile`,
  ],
  tcsh: [".tcshrc", ".tcshrc", (path) => `setenv PATH "${path}:$PATH"\nsetenv MOORAGE_HOME ~/../profile`],
} as const;

describeWith(["tmux", "sshd", "zsh", "fish", "tcsh"], "a relay behind start-up files that print", () => {
  for (const [shell, [always, interactive, exports]] of Object.entries(PROFILES))
    test(`is found through ${shell}`, async ({ box }) => {
      const { far } = await startRelayHost(box, { shell });
      const noise = `echo '{"type":"welcome"}'\nprintf 'no line break'\nsh -c 'echo grumble >&2; sleep 600 &'\n`;
      far.write(`home/${always}`, noise);
      far.write(`home/${interactive}`, `${noise}${exports(join(far.root, "installed"))}\n`);
      const { reason, awake } = await box.json("budget", "--relay", "far");
      expect({ reason, awake }).toEqual({ awake: 0 });
    });
});
