import { readFileSync } from "node:fs";
import { expect, vi } from "vitest";
import { LocalMachine } from "../../src/core/machine/local.ts";
import { superviseHere } from "../support/client.ts";
import { escapeFrom } from "../support/escapes.ts";
import { test } from "../support/fixture.ts";
import { describeWith, programs } from "../support/programs.ts";
import { isRunning, MB, signal, until } from "../support/sandbox.ts";
import { idleAgent, installStandIns, ready, tell } from "../support/stand-ins.ts";

const SHORT_OF_MEMORY = { NODETERM_SESSION_MIN_AVAILABLE_MB: "999999999" };
const underPressure = (box, graceSeconds: number) =>
  Object.assign(box.env, SHORT_OF_MEMORY, { NODETERM_SESSION_GRACE_HOURS: (graceSeconds / 3600).toFixed(8) });
const reasons = ({ verdicts }) =>
  Object.fromEntries(verdicts.map(({ name, action, reason }) => [name, `${action}: ${reason}`]));

describeWith(["tmux"], "the reaper", () => {
  test("takes an idle agent with only a helper, and spares each of the rest with its reason", async ({
    box,
  }) => {
    installStandIns(box);
    const agentWith = async (...orders: string[]) => {
      const { name } = await idleAgent(box);
      await tell(box, name, orders);
      return name;
    };
    const shell = async (line: string) => {
      const { name } = await box.json("new");
      await box.type(name, `${line} sleep 600`);
      await until(async () => (await box.format(name, "#{pane_current_command}")) === "sleep");
      return name;
    };
    const [idle, working, asking, job, pinned, typed, shown, attached] = await Promise.all(
      [["helper"], ["work"], ["ask"], ["job"], [], [], [], []].map((orders) => agentWith(...orders)),
    );
    const [command, stopped, { name: nohup }, { name: mute }] = await Promise.all([
      shell(""),
      shell(""),
      box.json("new"),
      box.json("new", "--", "aider"),
    ]);
    await box.tmux("node-terminal", "send-keys", "-t", `=${stopped}:`, "C-z");
    await Promise.all([escapeFrom(box, nohup, ["nohup"]), ready(box, mute), box.orphan("nt-orphan")]);
    await box.orphan("viewer", `TMUX= exec tmux -L node-terminal attach -t =${attached}`, "user");

    underPressure(box, 60);
    const { call, clock, status, view, seen } = await superviseHere(box);
    await call("machine.status", { machine: "local" });
    await call("node.pin", { nodeId: status(pinned).nodeId, pinned: true });
    await view(status(shown).nodeId);
    const draft = await view(status(typed).nodeId);
    draft.write("half a thought");
    await until(() => draft.output.includes("thought"));
    draft.detach();
    await until(async () => (await box.format(typed, "#{session_attached}")) === "0");
    expect(reasons(await call("reaper.verdicts", { machine: "local" }))[idle]).toMatch(
      /^keep: .*may sleep in/,
    );

    await clock.advance(80_000);
    const verdicts = reasons(await call("reaper.verdicts", { machine: "local" }));
    expect(verdicts).toEqual({
      [working]: "keep: Its agent is working.",
      [asking]: "keep: Its agent needs you.",
      [job]: expect.stringMatching(/^keep: It has a background job/),
      [pinned]: "keep: It is pinned.",
      [typed]: "keep: Its agent was typed into since its last turn.",
      [shown]: "keep: It is being watched.",
      [attached]: "keep: It is being watched.",
      [command]: expect.stringMatching(/^keep: A command is running/),
      [stopped]: expect.stringMatching(/^keep: It has a stopped job/),
      [nohup]: expect.stringMatching(/^keep: It has a background job/),
      [mute]: "keep: Moorage cannot resume aider.",
      "nt-orphan": "keep: It is an orphan, which is not ours.",
    });
    expect(seen.notices).toMatchObject([{ id: "reaped", wake: [{ nodeId: status(idle).nodeId }] }]);
    await call("profile.dismissNotice", { noticeId: "reaped" });
    expect(seen.notices).toEqual([]);

    const pid = await box.pidFrom("job");
    signal(pid, "SIGKILL");
    await until(() => !isRunning(pid));
    await clock.advance(55_000);
    expect(await box.sessionNames()).toContain(job);
    await clock.advance(35_000);
    expect(await box.sessionNames()).not.toContain(job);
  });

  test("a night with the lid closed makes nothing idle", async ({ box }) => {
    underPressure(box, 3600);
    const { newNode, clock, call } = await superviseHere(box);
    await newNode();
    await clock.advance(2000);
    clock.time += 9 * 3600_000;
    expect((await call("reaper.run", { machine: "local" })).verdicts).toMatchObject([{ action: "keep" }]);
  });

  test("a client that attaches at the last moment saves the session", async ({ box }) => {
    const { name } = await box.json("new");
    const tmux = programs.tmux.path;
    box.program(
      "tmux",
      `case "$*" in *kill-session*) ${tmux} -L user new-session -d 'TMUX= ${tmux} -L node-terminal attach'
        until [ -n "$(${tmux} -L node-terminal list-clients)" ]; do sleep 0.02; done;; esac; exec ${tmux} "$@"`,
    );
    underPressure(box, 0.5);
    await expect
      .poll(async () => reasons(await box.json("reap")))
      .toEqual({ [name]: "keep: It was attached at the last moment." });
    expect(await box.sessionNames()).toEqual([name]);
  });

  test("from the command line: a dry run, the off switch, a broken file, and orphans only when asked", async ({
    box,
  }) => {
    await box.orphan("nt-orphan");
    underPressure(box, 0.5);
    box.write(
      "profile/settings.json",
      '\ufeff{\r\n\t// all of them\r\n\t"Reaper": { "scope": " All ", },\r\n}',
    );
    await expect
      .poll(async () => (await box.json("reap", "--dry-run")).verdicts)
      .toMatchObject([{ name: "nt-orphan", action: "sleep" }]);

    box.env.NODETERM_SESSION_REAP_DISABLED = "1";
    expect(reasons(await box.json("reap"))["nt-orphan"]).toContain(
      "turned off by NODETERM_SESSION_REAP_DISABLED",
    );
    delete box.env.NODETERM_SESSION_REAP_DISABLED;
    box.write("profile/settings.json", '{\n "reaper": { "scope": "all" }\n "watch": true }');
    expect((await box.json("reap")).warnings).toEqual([expect.stringContaining("line 3")]);
    expect(await box.sessionNames()).toEqual(["nt-orphan"]);

    box.write("profile/settings.json", '{ "reaper.scope": "all" }');
    expect((await box.json("reap")).verdicts).toMatchObject([{ action: "sleep" }]);
    expect((await box.json("status")).sessions).toMatchObject([{ name: "nt-orphan", asleep: true }]);
  });
});

describeWith(["tmux"], "free", () => {
  test("sleeps no more than it takes, says how much is safe, and ends strays only when told to", async ({
    box,
  }) => {
    installStandIns(box);
    const [small, large, busy] = [
      await idleAgent(box),
      await idleAgent(box, "claude", "--hold", "100"),
      await idleAgent(box),
    ];
    await tell(box, busy.name, ["work"]);
    const gone = await box.json("new");
    const [stray] = await escapeFrom(box, gone.name, ["setsid"]);
    await box.tmux("node-terminal", "kill-session", "-t", `=${gone.name}`);

    expect(await box.json("free", "90", "MiB", "--dry-run")).toMatchObject({
      steps: [{ name: large.name, action: "sleep" }],
      warnings: [],
    });
    expect((await box.moorage("free", "90")).status).toBe(2);
    expect((await box.json("free", "1t")).reason).toContain("--yes");
    const done = await box.json("free", "1t", "--yes");
    expect(done).toMatchObject({
      steps: [{ name: small.name }, { name: large.name }],
      warnings: [expect.stringMatching(/Only .* safely/)],
    });
    expect(done.freedBytes / done.expectedBytes).toBeCloseTo(1, 1);
    expect([await box.sessionNames(), isRunning(stray)]).toEqual([[busy.name], true]);

    expect(await box.json("free", "1t", "--yes", "--include-strays")).toMatchObject({
      steps: [{ action: "end" }],
    });
    expect(isRunning(stray)).toBe(false);
  });
});

describeWith(["tmux"], "the runaway guard", () => {
  /** Time is faked, so the machine is too: a growth of 20 MB a sample must matter. */
  function smallMachine(box, memory) {
    const machine = new LocalMachine(box.env);
    vi.spyOn(machine, "memory").mockResolvedValue({
      totalBytes: 4096 * MB,
      availableBytes: 2048 * MB,
      swap: null,
      limited: false,
      ...memory,
    });
    return machine;
  }
  const isStopped = (pid: number) => readFileSync(`/proc/${pid}/stat`, "utf8").includes(") T ");

  test("names the one process that grows, pauses only it, and keeps its history", async ({ box }) => {
    const { newNode, clock, seen, call } = await superviseHere(box, { machine: smallMachine(box, {}) });
    await newNode();
    const grow = `$| = 1; while (<STDIN>) { push @held, "x" x (50 * ${MB}); print "grown ", scalar @held, "\\n" }`;
    const { id, session } = await newNode({ title: "Leaky", command: ["perl", "-e", grow] });
    for (let count = 1; count <= 4; count++) {
      expect(seen.notices).toEqual([]);
      await box.type(session.name, "");
      await until(async () => (await box.screen(session.name)).includes(`grown ${count}`));
      await clock.advance(15_000);
    }
    await expect
      .poll(() => seen.notices)
      .toMatchObject([{ title: "perl is growing fast in Leaky", runaway: { nodeId: id, paused: false } }]);
    const { process } = seen.notices[0].runaway;
    expect(isStopped(process.pid)).toBe(false);

    await call("process.pause", { machine: "local", process, paused: true });
    await until(
      async () =>
        (await box.run("pgrep", ["-x", "sleep", "-P", await box.format(session.name, "#{pane_pid}")])).stdout,
    );
    await clock.advance(15_000);
    expect([isStopped(process.pid), seen.notices[0].runaway.paused]).toEqual([true, true]);
    await call("process.pause", { machine: "local", process, paused: false });
    await box.type(session.name, "");
    await expect.poll(() => box.screen(session.name)).toContain("grown 5");

    const { sessions } = await call("machine.history", { machine: "local", since: 0 });
    const sizes = sessions.find(({ title }) => title === "Leaky").points.map(([, bytes]) => bytes / MB);
    expect(sizes.at(-1) - sizes[0]).toBeCloseTo(150, -1);
  });

  test("names the session that holds the ptys, and refuses a click for an agent that will not fit", async ({
    box,
  }) => {
    const machine = smallMachine(box, { ptys: { used: 95, limit: 100 }, availableBytes: 1100 * MB });
    const { newNode, clock, seen } = await superviseHere(box, { machine });
    const { session } = await newNode({
      title: "Greedy",
      command: ["perl", "-e", '$| = 1; open($held[$_], "+<", "/dev/ptmx") for 1..5; print "open"; sleep 600'],
    });
    await until(async () => (await box.screen(session.name)).includes("open"));
    await clock.advance(2000);
    await expect
      .poll(() => seen.notices)
      .toMatchObject([{ text: expect.stringMatching(/perl .* in Greedy holds 5/) }]);
    await expect(newNode({ command: ["claude"] })).rejects.toThrow("There is no room for it.");
  });
});
