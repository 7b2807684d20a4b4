import { expect } from "vitest";
import { supervise, superviseHere } from "../support/client.ts";
import { test } from "../support/fixture.ts";
import { onPath } from "../support/on-path.ts";
import { describeWith } from "../support/programs.ts";
import { isRunning, type Sandbox, signal, until } from "../support/sandbox.ts";
import { REMOTE, startSshd } from "../support/sshd.ts";
import { idleAgent, installStandIns, ready, tell } from "../support/stand-ins.ts";
import { onTerminal, onTerminalOf } from "../support/terminal.ts";

const BUILDS = {
  "using CPU": "while :; do :; done",
  "writing dots": `exec perl -e 'open F, ">log"; sleep 1 while syswrite F, "."'`,
  writing: `exec perl -e 'open F, ">log"; sleep 1 while syswrite F, "one more step\\n"'`,
};

describeWith(["tmux", "sshd"], "a helper's child", () => {
  test.for([
    ["using CPU", "here"],
    ["writing", "here"],
    ["writing dots", "here"],
    ["writing", "over SSH"],
  ])("keeps its agent awake while it is %s, %s", async ([doing, where], { box }) => {
    const [there, socket, host] =
      where === "here" ? [box, "node-terminal", []] : [(await startSshd(box)).far, REMOTE, ["--host", "far"]];
    installStandIns(there);
    there.write("home/build", BUILDS[doing]);
    const { name } = await box.json("new", ...host, "--", "claude");
    await ready(there, name, 1, socket);
    await tell(there, name, ["hello", "done", "build"], socket);
    const build = await there.pidFrom("building");

    expect((await box.json("sleep", name, ...host)).reason).toContain(
      `(pid ${build}) is ${doing.replace(" dots", "")}`,
    );
    expect((await box.json("free", "1t", "--yes", ...host)).steps).toEqual([]);
    expect(isRunning(build)).toBe(true);
    signal(build, "SIGKILL");
    expect(await box.json("sleep", name, ...host)).toMatchObject({ ok: true });
  });
});

describeWith(["tmux"], "a helper's child that mostly waits", () => {
  test("keeps its agent awake while it starts one step after another", async ({ box }) => {
    installStandIns(box);
    box.write("home/build", "sleep 4; sh -c 'echo $$ >step; exec sleep 600'; :");
    const { name } = await idleAgent(box);
    await tell(box, name, ["build"]);
    const step = await box.pidFrom("step");
    expect((await box.json("sleep", name)).reason).toContain(`(pid ${step}) was started within`);
  });
});

describeWith(["tmux"], "a draft", () => {
  const tmuxAttach = (box: Sandbox, name: string) =>
    onTerminalOf(box, "tmux", ["-L", "node-terminal", "attach", "-t", `=${name}`]);

  async function visit(box: Sandbox, name: string, client: string, keys: string, shown: string) {
    // tmux counts whole seconds.
    const second = Math.floor(Date.now() / 1000);
    if (client === "tmux") await until(() => Date.now() / 1000 >= second + 1);
    const terminal = client === "tmux" ? tmuxAttach(box, name) : onTerminal(box, ["attach", name]);
    await until(() => terminal.output.includes("did done"));
    terminal.pty.write(keys);
    await until(async () => (await box.screen(name)).includes(shown));
    if (client === "tmux") terminal.pty.kill("SIGKILL");
    else terminal.pty.write("\x1d");
    await terminal.exited;
    await until(async () => (await box.format(name, "#{session_attached}")) === "0");
  }
  const slept = async (box: Sandbox) => (await box.json("free", "1t", "--yes")).ended.map(({ name }) => name);

  test.for([
    ["moorage", "no supervisor", "claude"],
    ["moorage", "a supervisor", "codex"],
    ["tmux", "no supervisor", "claude"],
    ["tmux", "a supervisor", "claude"],
  ])("typed through %s attach with %s spares %s until it is sent", async ([client, mode, agent], { box }) => {
    installStandIns(box);
    if (mode === "a supervisor") await supervise(box);
    const { name } = await idleAgent(box, agent);
    await visit(box, name, client, "half a thought", "half a thought");
    expect(await slept(box)).toEqual([]);
    expect((await box.json("sleep", name)).reason).toContain("typed into");

    await visit(box, name, client, "\r", "did half a thought");
    // Under tmux 3.1 only a turn that is seen shows that an Enter has sent something.
    if (mode === "a supervisor")
      await until(async () =>
        (await box.json("status")).sessions.some((each) => each.name === name && each.turn === "working"),
      );
    await tell(box, name, ["done"]);
    expect(await slept(box)).toEqual([name]);
  });

  test.for([
    ["after a backslash", "claude", "run : \\\r"],
    ["that only picks a completion", "claude", "run : @file\r"],
    ["that only picks a completion", "codex", "run : @file\r"],
  ])("is not cleared by an Enter %s in %s", async ([, agent, keys], { box }) => {
    installStandIns(box);
    const { name } = await idleAgent(box, agent);
    const second = Math.floor(Date.now() / 1000);
    await until(() => Date.now() / 1000 >= second + 2);
    await visit(box, name, "moorage", keys, "did run");
    expect((await box.json("sleep", name)).reason).toContain("typed into");
  });

  test.for([
    ["send-keys", "claude"],
    ["paste-buffer", "codex"],
  ])("put in by tmux %s spares %s until it is sent", async ([command, agent], { box, skip }) => {
    skip(process.env.MOORAGE_TEST_TMUX === "3.1", "Its hooks are not told which keys were sent.");
    installStandIns(box);
    const [drafted, interrupted] = [await idleAgent(box, agent), await idleAgent(box, agent)];
    const tmux = (word, { name }, ...args) => box.tmux("node-terminal", word, "-t", `=${name}:`, ...args);
    const text = "half, #{a} thought";
    await box.tmux("node-terminal", "set-buffer", text);
    await tmux(command, drafted, ...(command === "send-keys" ? [text] : []));
    await tmux("copy-mode", interrupted);
    await tmux("send-keys", interrupted, "-X", "cancel");
    await tmux("send-keys", interrupted, "Escape");
    expect(await slept(box)).toEqual([interrupted.name]);
    expect((await box.json("sleep", drafted.name)).reason).toContain("typed into");

    await tmux("send-keys", drafted, "Enter");
    await until(async () => (await box.screen(drafted.name)).includes(`did ${text}`));
    await tell(box, drafted.name, ["done"]);
    expect(await slept(box)).toEqual([drafted.name]);
  });

  test("is told from a line that a script sends, however that ends it", async ({ box, skip }) => {
    skip(process.env.MOORAGE_TEST_TMUX === "3.1", "Its hooks are not told which keys were sent.");
    const { name } = await box.json("new", "--", "cat");
    for (const [keys, last] of [
      [["0"], "text"],
      [["a b", "Enter"], "enter"],
      [["-R"], "enter"],
      [["-l", "press Enter"], "text"],
      [["a", "c-m"], "enter"],
      [["-l", "#{a},}"], "text"],
      [["-l", "a b\n"], "enter"],
    ]) {
      await box.tmux("node-terminal", "send-keys", "-t", `=${name}:`, ...keys);
      const [, noted, at] = (await box.format(name, "#{@moorage-typed}")).split(":");
      expect([noted, Math.abs(Date.now() / 1000 - Number(at)) < 60], `${keys}`).toEqual([last, true]);
    }
  });

  test("is not what was typed at a failed resume, once another has succeeded", async ({ box }) => {
    installStandIns(box);
    const { name, id } = await idleAgent(box);
    await box.json("sleep", name);
    box.write("bin/claude", "#!/usr/bin/env node\nprocess.exit(1);", 0o755);
    await box.json("wake", name);
    await until(async () => (await box.format(name, "#{pane_dead}")) === "1");
    const created = Number(await box.format(name, "#{session_created}"));
    await until(() => Date.now() / 1000 >= created + 1);
    const terminal = tmuxAttach(box, name);
    await until(async () => Number(await box.format(name, "#{session_activity}")) > created);
    terminal.pty.kill("SIGKILL");
    await box.tmux("node-terminal", "send-keys", "-t", `=${name}:`, "x");

    installStandIns(box);
    await box.json("wake", name);
    expect(await ready(box, name)).toBe(id);
    expect(await box.json("sleep", name)).toMatchObject({ ok: true });
  });

  test("is not what a visit without keys leaves, and such a visit does not clear one", async ({ box }) => {
    installStandIns(box);
    const [looked, drafted] = [await idleAgent(box), await idleAgent(box)];
    await visit(box, drafted.name, "tmux", "half", "half");
    for (const { name } of [looked, drafted]) await visit(box, name, "moorage", "\x1b[I", "did done");
    expect(await slept(box)).toEqual([looked.name]);
  });
});

describeWith(["tmux"], "a long scrollback", () => {
  test("is saved in pieces, with every line, wrap and colour as one capture has them", async ({ box }) => {
    const { newNode, core } = await superviseHere(box);
    const print =
      'for (1 .. 3000) { print "\\e[3", $_ % 7, "m" if $_ % 11 == 0; print "\\e[m" if $_ % 17 == 0; print $_ % 13 ? "$_ " x ($_ % 70) . "." : "", "\\n" } print "end\\n"; sleep 600';
    const { session } = await newNode({ command: ["perl", "-e", print] });
    await until(async () => (await box.screen(session.name)).includes("end\n"));
    const { tmux, observer } = core.machines.local;
    const pieces = await tmux.history(await observer.find(session), { lines: "all", colours: true });
    const { stdout: whole } = await box.tmux(
      "node-terminal",
      "capture-pane",
      "-p",
      "-e",
      "-J",
      "-S",
      "-",
      "-t",
      `=${session.name}:`,
    );

    const painted = (text: string) => {
      let colour = "";
      return text
        .trimEnd()
        .split("\n")
        .map((line) =>
          line
            .split("\x1b[")
            .map((part, index) => {
              const [, code, rest] = index > 0 ? /^([\d;]*)m(.*)$/.exec(part) : [null, null, part];
              if (code !== null) colour = /^(0|39|49)?$/.test(code) ? (code === "49" ? colour : "") : code;
              return rest.replace(/\S/g, (sign) => `${colour}${sign}`);
            })
            .join(""),
        );
    };
    expect(painted(pieces)).toEqual(painted(whole));
    expect(painted(pieces).length).toBeGreaterThan(3000);
  });

  test("that could not be saved is not tried again at once by the reaper", async ({ box }) => {
    installStandIns(box);
    box.write("profile/settings.json", JSON.stringify({ reaper: { graceHours: 1e-6, minAvailableMb: 1e9 } }));
    const { name } = await idleAgent(box);
    box.program(
      "tmux",
      `case "$*" in *capture-pane*-J*) echo $$ >~/tried; exit 1;; esac; exec ${onPath("tmux")} "$@"`,
    );
    const pass = async () => (await box.json("reap")).verdicts[0];
    await expect.poll(pass).toMatchObject({ reason: expect.stringContaining("could not be saved") });
    const tried = await box.pidFrom("tried");
    expect(await pass()).toMatchObject({
      action: "keep",
      reason: expect.stringContaining("tried again in 4 min"),
    });
    expect(await box.pidFrom("tried")).toBe(tried);

    await box.run("rm", [`${box.root}/bin/tmux`]);
    const { clock } = await superviseHere(box);
    for (let minute = 0; minute < 6; minute++) await clock.advance(60_000);
    await expect.poll(() => box.sessionNames()).not.toContain(name);
  });
});
