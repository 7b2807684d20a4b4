import { existsSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect } from "vitest";
import { query, supervise, superviseHere } from "../support/client.ts";
import { test } from "../support/fixture.ts";
import { onPath } from "../support/on-path.ts";
import {
  enterLine,
  expectShellWorks,
  importKilledAt,
  kernelBytes,
  ownTmuxSession,
  plainTerminal,
  standInOutside,
} from "../support/outside.ts";
import { isRunning, MB, Sandbox, until } from "../support/sandbox.ts";
import { REMOTE, startSshd } from "../support/sshd.ts";
import { agentOf, idleAgent, installStandIns, ready, tell } from "../support/stand-ins.ts";
import { onTerminal } from "../support/terminal.ts";

const listed = async (box: Sandbox, id: string, ...flags: string[]) =>
  (await box.json("ls", ...flags)).outside.find(({ conversation }) => conversation === id);

async function outsider(box: Sandbox, line?: string, orders?: string[]) {
  installStandIns(box);
  const agent = await standInOutside(plainTerminal(box), line, orders);
  return { ...agent, pid: (await listed(box, agent.id)).pid };
}

describe("ls", () => {
  test("lists an outside agent with its helpers, and counts nothing twice", async ({ box }) => {
    installStandIns(box);
    mkdirSync(join(box.home, "the shop"));
    const inside = await idleAgent(box, "claude", "--hold", "30");
    const { id } = await standInOutside(await ownTmuxSession(box, "my work"), "cd the*; claude --hold 80", [
      "helper",
      "nest",
      "mend the cart",
      "done",
    ]);

    const { outside, sessions, breakdown } = await box.json("ls");
    expect(outside).toMatchObject([
      {
        agent: "claude",
        kind: "agent",
        conversation: id,
        task: "mend the cart",
        turn: "idle",
        where: "tmux session my work",
        folder: join(box.home, "the shop"),
        importable: true,
        reason: null,
      },
    ]);
    const [{ pid, memoryBytes, lastActiveAt }] = outside;
    expect(memoryBytes).toBeGreaterThan(80 * MB);
    await expect.poll(async () => (await listed(box, id)).memoryBytes / kernelBytes(pid)).toBeCloseTo(1, 2);
    expect(Date.now() - lastActiveAt).toBeLessThan(60_000);
    expect(sessions.map(({ name }) => name)).toEqual([inside.name]);
    expect(breakdown).toMatchObject({ outsideBytes: memoryBytes, sessionBytes: sessions[0].memoryBytes });
    expect((await box.moorage("ls")).stdout).toMatch(
      /1 agent holds [\d.]+ MB outside Moorage; 1 is idle.*mend the cart.*moorage import \d+/s,
    );
  });

  test("lists a shared daemon and its job apart from the agent that started them", async ({ box }) => {
    box.write(
      "daemon/codex",
      `#!/usr/bin/env node\nrequire("child_process").spawn("sleep", ["602"], { detached: true }); setInterval(() => {}, 1000);`,
      0o755,
    );
    const { pid } = await outsider(box, "claude", [
      "quickly",
      `run exec setsid ${box.root}/daemon/codex app-server --managed-daemon`,
    ]);
    const read = async () => (await box.json("ls")).outside;
    const outside = await until(async () => (await read()).length === 3 && read());
    const [agent, daemon, job] = ["agent", "daemon", "job"].map((kind) =>
      outside.find((each) => each.kind === kind),
    );
    expect(job).toMatchObject({ agent: "codex", task: "sleep 602", importable: false });
    const share = async () =>
      (await listed(box, agent.conversation)).memoryBytes / kernelBytes(pid, [daemon.pid]);
    await expect.poll(share).toBeCloseTo(1, 2);

    const reply = await box.json("import", "--yes", ...outside.map((each) => String(each.pid)));
    expect(reply.imported.map((each) => each.pid)).toEqual([pid]);
    expect(reply.refused).toContainEqual({ pid: daemon.pid, reason: expect.stringMatching(/shared daemon/) });
    expect([pid, daemon.pid, job.pid].map(isRunning)).toEqual([false, true, true]);
  });

  test("takes no namesake for an agent, and none of another home", async ({ box }) => {
    const other = new Sandbox();
    box.onDispose(() => other.dispose());
    await outsider(other);
    box.spawn("tail", ["-F", "/claude"]);
    box.spawn("sh", [box.write("home/pi.sh", "sleep 600; :")]);
    expect((await box.json("ls")).outside).toEqual([]);
  });

  test("says null, and not none, while it cannot tell what the sessions hold", async ({ box }) => {
    installStandIns(box);
    await idleAgent(box);
    box.program(
      "tmux",
      `case "$*" in *nodeterm-rmt*) echo broken >&2; exit 1;; esac; PATH=\${PATH#*:} exec tmux "$@"`,
    );
    expect(await box.json("ls")).toMatchObject({ ok: true, outside: null });
  });
});

describe("import", () => {
  test("ends the agent and its helpers alone, and a wake gives back its turns, flags and variables", async ({
    box,
  }) => {
    mkdirSync(join(box.home, "shop"));
    const line = `cd shop; sleep 603 & SECRET='two  words' claude --hold 40 --model big 'first prompt'`;
    const { id, pid, terminal } = await outsider(box, line, ["helper", "hello", "done"]);
    const sleeps = () =>
      box
        .pids()
        .filter(isRunning)
        .map((each) => readFileSync(`/proc/${each}/cmdline`, "utf8"))
        .filter((words) => words.startsWith("sleep"));
    expect(sleeps()).toHaveLength(2);

    const reply = await box.json("import", String(pid), "--yes");
    expect(reply).toMatchObject({
      ok: true,
      imported: [{ pid }],
      refused: [],
      warnings: [expect.stringMatching(/draft cannot be seen/)],
    });
    expect(reply.freedBytes).toBeGreaterThan(40 * MB);
    expect([isRunning(pid), sleeps()]).toEqual([false, ["sleep\x00603\0"]]);
    await expectShellWorks(terminal);
    const [{ name }] = reply.imported;
    expect((await box.json("status")).sessions).toMatchObject([
      { name, asleep: true, project: "shop", title: "hello", conversation: id },
    ]);
    expect(readFileSync(join(box.profile, "moorage.db"), "latin1")).not.toContain("two  words");

    // As its agent's clean-up does after 30 days.
    rmSync(join(box.home, ".claude/projects"), { recursive: true });
    expect(await box.json("wake", name)).toMatchObject({ ok: true });
    expect(await box.screen(name)).toContain(`ready ${id} with 1 earlier turns in ${box.home}/shop`);
    const { args, variables } = await agentOf(box, name);
    expect(args).toEqual(["--resume", id, "--hold", "40", "--model", "big"]);
    expect(variables).toMatchObject({ SECRET: "two  words", TERM: expect.stringMatching(/^(tmux|screen)/) });
    expect(variables).not.toHaveProperty("ITERM_SESSION_ID");
  });

  test.for([
    ["working", "claude", ["hello"], /is working/],
    ["needing you", "claude", ["hello", "ask"], /needs you/],
    ["with a job", "claude", ["quickly", "job"], /background job: sleep/],
    [
      "with a job that has left its tree",
      "claude",
      ["quickly", "run CLAUDE_PID=$PPID setsid sleep 604 &"],
      /background job: sleep/,
    ],
    [
      "with an editor on its terminal",
      "claude",
      ["quickly", "run exec sleep 605 </proc/$PPID/fd/0"],
      /command is running in it: sleep/,
    ],
    ["with a helper at work", "claude", ["quickly", "run while :; do :; done"], /is using CPU/],
    ["that a pipe drives", "cat | claude", ["quickly"], /driven by another program/],
    ["that a script has started", "sh ~/script", ["quickly"], /was started by script/],
    ["with more to follow it", "sh -c 'claude; rm -rf wt'", ["quickly"], /has more to do/],
    ["with no turn and a wide mode", "claude --dangerously-skip-permissions", [], /mode is not known/],
    ["that a wake cannot repeat", "claude --no-session-persistence", ["quickly"], /cannot repeat/],
  ] as const)("refuses one %s, and leaves it as it was", async ([, line, orders, reason], { box }) => {
    box.write("home/script", "claude; echo more");
    const { pid, tell } = await outsider(box, line, [...orders]);
    const { status, stdout } = await box.moorage("--json", "import", "--yes", String(pid));
    expect([status, JSON.parse(stdout)]).toMatchObject([
      1,
      { ok: false, imported: [], refused: [{ pid, reason: expect.stringMatching(reason) }] },
    ]);
    await tell("still here");
    expect((await box.json("status")).sessions).toEqual([]);
  });

  test("refuses one that is suspended, one whose conversation is not known, and a pid that is no outside agent", async ({
    box,
  }) => {
    const { pid, terminal } = await outsider(box);
    await terminal.press("C-z");
    await until(async () => (await terminal.screen()).includes("Stopped"));
    await standInOutside(await ownTmuxSession(box, "on its daemon"), "codex");
    const unknown = (await box.json("ls")).outside.find(({ agent }) => agent === "codex").pid;
    const { name } = await idleAgent(box);
    const ours = (await box.json("status")).sessions.find((each) => each.name === name).agent.pid;

    const pids = [pid, unknown, ours, box.spawn("sleep", ["600"]).pid];
    const { refused } = await box.json("import", "--yes", ...pids.map(String));
    const reasons = [/suspended/, /not known for sure/, /no agent of yours/, /no agent of yours/];
    expect(refused).toEqual(
      pids.map((pid, index) => ({ pid, reason: expect.stringMatching(reasons[index]) })),
    );
    expect(pids.map(isRunning)).toEqual([true, true, true, true]);
    expect((await box.moorage("import", "12x")).status).toBe(2);
  });

  test("asks first, says that a draft cannot be seen, and ends nothing without a yes", async ({ box }) => {
    const { pid } = await outsider(box);
    expect(await box.json("import", String(pid))).toMatchObject({
      ok: false,
      reason: expect.stringMatching(/--yes/),
    });
    for (const [answer, runs] of [
      ["n", true],
      ["y", false],
    ] as const) {
      const asking = onTerminal(box, ["import", String(pid)], { cols: 300, rows: 30 });
      await until(() => asking.output.includes("[y/N]"));
      expect(asking.output).toMatch(/draft cannot be seen/);
      asking.pty.write(`${answer}\r`);
      expect([await asking.exited, isRunning(pid)]).toEqual([Number(runs), runs]);
    }
  });

  test.for([
    "nohup sleep 606 >/dev/null </dev/null & sleep 0.2; exec claude",
    "sleep 0.2; exec bash -c 'sleep 606 & exec claude'",
  ])("takes no job for a helper after %s", async (line, { box }) => {
    installStandIns(box);
    const terminal = await ownTmuxSession(box, "work");
    const { id } = await standInOutside(terminal, line, ["quickly"]);
    expect((await listed(box, id)).reason).toMatch(/running in it: sleep/);
  });

  test("says that a pane closes with its own command, and keeps what that showed", async ({ box }) => {
    installStandIns(box);
    await box.tmux("default", "new-session", "-d", "-s", "bare", "claude");
    const id = await ready(box, "bare", 1, "default");
    await tell(box, "bare", ["quickly"], "default");
    const { imported, warnings } = await box.json("import", "--yes", String((await listed(box, id)).pid));
    expect(warnings).toContainEqual(expect.stringMatching(/pane may close/));
    expect((await box.json("read", "--screen", imported[0].name)).screen).toContain("did quickly");
  });

  test.for(["a new turn", "quickly", "clear", "job"])(
    "checks again at the last moment, and sees %s",
    async (order, { box }) => {
      const { pid, tell } = await outsider(box);
      box.program(
        "cp",
        `touch ~/copying; until [ -e ~/go ]; do sleep 0.05; done; PATH=\${PATH#*:} exec cp "$@"`,
      );
      const reply = box.json("import", "--yes", String(pid));
      await until(async () => (await box.run("test", ["-e", "copying"])).status === 0);
      await tell(order);
      box.write("home/go", "");
      expect(await reply).toMatchObject({ ok: false, refused: [{ pid }] });
      expect([isRunning(pid), (await box.json("status")).sessions]).toEqual([true, []]);
    },
  );

  test("leaves the agent running when what a wake needs cannot be saved", async ({ box }) => {
    const { pid } = await outsider(box);
    box.program("cp", "echo 'No space left on device' >&2; exit 1");
    expect((await box.json("import", "--yes", String(pid))).reason).toMatch(/could not be saved.*No space/);
    expect([isRunning(pid), (await box.json("status")).sessions]).toEqual([true, []]);
  });

  test("keeps its copy of the transcript from a clean-up that comes before its node is stored", async ({
    box,
  }) => {
    installStandIns(box);
    const { pid } = await listed(box, (await standInOutside(await ownTmuxSession(box, "work"))).id);
    box.program("cp", `${onPath("cp")} "$@"; touch ~/copied; until [ -e ~/cleaned ]; do sleep 0.05; done`);
    const { core } = await superviseHere(box);
    const importing = box.json("import", "--yes", String(pid));
    await until(() => existsSync(join(box.home, "copied")));
    await core.keepsakes.dropUnused(core.machines.local.machine);
    box.write("home/cleaned", "");
    expect(await importing).toMatchObject({ ok: true, refused: [] });
  });

  test("makes one node of two imports at once, and gives a conversation back to its own node", async ({
    box,
  }) => {
    const window = await supervise(box);
    const { id, pid } = await outsider(box);
    const replies = await Promise.all(
      [1, 2].map(() => box.json("import", "--yes", String(pid), String(pid))),
    );
    const [{ name }, ...more] = replies.flatMap(({ imported }) => imported);
    expect(more).toEqual([]);

    const again = await outsider(box, `claude --resume ${id} --model other`, ["quickly"]);
    expect((await box.json("wake", name)).reason).toMatch(/open in another Claude Code/);
    expect((await box.json("import", "--yes", String(again.pid))).imported).toMatchObject([{ name }]);
    await box.json("wake", name);
    expect((await agentOf(box, name)).args).toEqual(["--resume", id, "--model", "other"]);
    expect(window.seen.workspace.nodes).toHaveLength(1);
  });

  test("killed at any step, leaves the agent running or wakeable", { timeout: 400_000 }, async ({ box }) => {
    const start = () => outsider(box, "claude --model big", ["helper", "quickly"]);
    const fates = new Set<string>();
    let agent = await start();
    for (let step = 0, program = ""; program !== null; step++) {
      // The number of programs varies a little, and only this one comes between the storing and the signal.
      program = await importKilledAt(box, agent.pid, step || "stty");
      const hasNode = query(box, "SELECT resumption FROM nodes").some(({ resumption }) =>
        resumption.includes(agent.id),
      );
      // An agent that answers was not signalled.
      await enterLine(agent.terminal, `run : ${step}`);
      const runs =
        (await until(
          async () =>
            !isRunning(agent.pid) ||
            ((await agent.terminal.screen()).includes(`did run : ${step}`) && "runs"),
        )) === "runs";
      fates.add(`${runs ? "runs" : "gone"}, ${hasNode ? "with" : "without"} a node`);
      if (runs && hasNode) await box.json("kill", "--yes", (await box.json("status")).sessions[0].name);
      if (runs) continue;
      const { name } = (await box.json("status")).sessions.find(
        ({ conversation }) => conversation === agent.id,
      );
      expect(await box.json("wake", name), `${step}: ${program}`).toMatchObject({ ok: true });
      expect((await agentOf(box, name)).args).toEqual(["--resume", agent.id, "--model", "big"]);
      await box.json("kill", "--yes", name);
      agent = await start();
    }
    expect([...fates].sort()).toEqual(["gone, with a node", "runs, with a node", "runs, without a node"]);
  });

  test("works over SSH", async ({ box }) => {
    const { far } = await startSshd(box);
    installStandIns(far);
    const { id, terminal } = await standInOutside(
      await ownTmuxSession(far, "there"),
      "THERE=yes claude --hold 40",
      ["helper", "quickly"],
    );
    const { pid, ...rest } = await listed(box, id, "--host", "far");
    expect(rest).toMatchObject({
      where: "tmux session there",
      turn: "idle",
      task: "quickly",
      importable: true,
    });
    await expect
      .poll(async () => (await listed(box, id, "--host", "far")).memoryBytes / kernelBytes(pid))
      .toBeCloseTo(1, 2);

    const { imported } = await box.json("import", "--host", "far", "--yes", String(pid));
    expect(isRunning(pid)).toBe(false);
    await expectShellWorks(terminal);
    await box.json("wake", "--host", "far", imported[0].name);
    expect(await ready(far, imported[0].name, 1, REMOTE)).toBe(id);
  });
});

describe("an outside agent", () => {
  test("that cannot be looked into is not passed over in silence by a search", async ({ box }) => {
    await outsider(box);
    expect(await box.json("search", "hello")).toMatchObject({ matches: [{ outside: true }], warnings: [] });
    box.program(
      "tmux",
      `case "$*" in *nodeterm-rmt*) echo broken >&2; exit 1;; esac; PATH=\${PATH#*:} exec tmux "$@"`,
    );
    expect((await box.json("search", "hello")).warnings).toContainEqual(
      expect.stringMatching(/not known which conversations are open outside/),
    );
  });

  test("is offered by free, and touched by nothing automatic", async ({ box }) => {
    box.write("profile/settings.json", JSON.stringify({ "budget.memory": "1M", "reaper.scope": "all" }));
    const { pid } = await outsider(box, "claude --hold 40");
    const window = await supervise(box);
    const freed = await box.json("free", "1G", "--yes", "--include-strays");
    expect(freed).toMatchObject({
      steps: [],
      warnings: [expect.stringMatching(/outside Moorage hold [\d.]+ MB/)],
    });
    await box.json("reap");
    await box.json("kill", "--strays", "--yes");
    expect(isRunning(pid)).toBe(true);

    const { steps } = await window.call("free.plan", { machine: "local", bytes: 1000 * MB });
    expect(steps).toMatchObject([{ action: "import", ticked: false, agent: { pid } }]);
    const { outcomes } = await window.call("free.run", { machine: "local", steps });
    expect([outcomes[0].reply.freedBytes > 40 * MB, isRunning(pid)]).toEqual([true, false]);
  });

  test.for(["claude", "codex --no-daemon"])(
    "has its conversation marked live, and never resumed twice: %s",
    async (line, { box }) => {
      const { id } = await outsider(box, line);
      const window = await supervise(box);
      const { projectId } = await window.call("project.create", { machine: "local", folder: box.home });
      const list = async () => (await window.call("conversation.list", { projectId })).conversations;
      await expect.poll(list).toMatchObject([{ id, live: true, nodeId: null }]);
      const resume = window.call("conversation.resume", { projectId, agent: line.split(" ")[0], id });
      await expect(resume).rejects.toThrow(/is open in another/);
    },
  );
});
