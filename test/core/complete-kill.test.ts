import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect } from "vitest";
import { supervise, superviseHere } from "../support/client.ts";
import { ALL_ESCAPES, escapeFrom, sleeper } from "../support/escapes.ts";
import { test } from "../support/fixture.ts";
import { describeWith } from "../support/programs.ts";
import { isRunning, MB, MOORAGE, signal, until } from "../support/sandbox.ts";

const pidsOf = (processes) => processes.map(({ pid }) => pid).sort();

describeWith(["tmux"], "a complete kill", () => {
  test.for(["ours", "another program's"])(
    "ends all that left a session of %s, and nothing else",
    async (whose, { box }) => {
      const socket = whose === "ours" ? "node-terminal" : "nodeterm-rmt";
      const name = whose === "ours" ? (await box.json("new")).name : "nt-theirs";
      if (whose !== "ours") await box.orphan(name, undefined, socket);
      await box.orphan("nt-neighbour", undefined, socket);
      const members = await escapeFrom(box, name, ALL_ESCAPES, socket);
      signal(members[0], "SIGSTOP");

      await box.run("sh", ["-c", `setsid -f ${sleeper("outside")} </dev/null >/dev/null 2>&1`]);
      await box.type(
        name,
        `tmux -L nested -f /dev/null new-session -d 'bash --norc'; echo $$ >nested-ready`,
        socket,
      );
      await box.pidFrom("nested-ready");
      const nested = Number(await box.format("0", "#{pid}", "nested"));
      const bystanders = [
        await box.pidFrom("outside"),
        nested,
        ...(await escapeFrom(box, "0", ["setsid", "env-i"], "nested")),
        ...(await escapeFrom(box, "nt-neighbour", ["setsid", "env-i"], socket)),
      ];

      const row = (await box.json("ls")).sessions.find((session) => session.name === name);
      expect(pidsOf(row.processes.filter(({ leftTree }) => leftTree))).toEqual(members.toSorted());
      expect(row.sharedServices).toMatchObject([{ pid: nested, kind: "a tmux server" }]);

      const receipt = await box.json("kill", name, "--yes");
      expect(pidsOf(receipt.endedProcesses)).toEqual(pidsOf(row.processes));
      expect(receipt.survivors).toMatchObject([
        { pid: nested, why: expect.stringContaining("a tmux server") },
      ]);
      expect(members.filter(isRunning)).toEqual([]);
      expect(bystanders.filter(isRunning)).toEqual(bystanders);
      expect((await box.json("ls")).strays).toEqual([]);
    },
  );

  test("gives a process time to clean up, and outruns one that keeps forking", async ({ box }) => {
    const { name } = await box.json("new");
    box.program(
      "tidy",
      "trap '' HUP; trap 'sleep 0.3; : >tidied; exit' TERM; echo $$ >tidy; while :; do sleep 0.05; done",
    );
    box.program(
      "hydra",
      "trap '' HUP TERM; echo $$ >hydra; while :; do env -i setsid sleep 600 </dev/null & sleep 0.05; done",
    );
    await box.type(name, "setsid -f tidy 2>/dev/null; setsid -f hydra");
    await Promise.all([box.pidFrom("tidy"), box.pidFrom("hydra")]);
    expect(await box.json("kill", name, "--yes")).toMatchObject({ ok: true, survivors: [] });
    expect(existsSync(join(box.home, "tidied"))).toBe(true);
    expect(box.pids().filter(isRunning)).toEqual([]);
  });

  test("keeps what was unticked, which is then a stray", async ({ box }) => {
    const { newNode, call, sweep } = await supervise(box);
    const { session } = await newNode();
    const [kept, ended] = await escapeFrom(box, session.name, ["setsid", "nohup"]);
    const [row] = (await call("session.preview", { sessions: [session] })).sessions;
    const receipt = await call("session.end", {
      session,
      spare: row.processes.filter(({ pid }) => pid === kept),
    });
    expect(receipt.survivors).toMatchObject([{ pid: kept, why: "You chose to keep it." }]);
    expect([kept, ended].filter(isRunning)).toEqual([kept]);
    expect((await sweep()).strays).toMatchObject([{ pid: kept, session: session.name }]);
  });

  test("takes no outsider for sharing a process session with one that carries the marker", async ({
    box,
  }) => {
    const { name } = await box.json("new");
    const marker = await box.format(name, "#{socket_path},#{pid},0");
    await box.run("setsid", [
      "-w",
      "sh",
      "-c",
      `exec </dev/null >/dev/null 2>&1; ${sleeper("plain")} & TMUX=${marker} ${sleeper("marked")} &`,
    ]);
    const pids = [await box.pidFrom("plain"), await box.pidFrom("marked")];
    await box.json("kill", name, "--yes");
    expect(pids.filter(isRunning)).toEqual([pids[0]]);
  });

  test("takes no outsider whose old terminal has become a pane's", async ({ box }) => {
    const { newNode, call, sweep } = await supervise(box);
    await box.orphan("outside", undefined, "user");
    await box.type(
      "outside",
      "env -i setsid -f sh -c 'echo $$ >daemon; until [ -e detach ]; do sleep 0.05; done; exec </dev/null >/dev/null 2>&1; echo $$ >detached; sleep 600; :'",
      "user",
    );
    const daemon = await box.pidFrom("daemon");
    await sweep();
    box.write("home/detach", "");
    await box.pidFrom("detached");
    await box.tmux("user", "kill-server");
    for (const { session } of [await newNode(), await newNode()]) await call("session.end", { session });
    expect(isRunning(daemon)).toBe(true);
  });

  test("counts a service that runs on the pane's terminal, since the hang-up ends it", async ({ box }) => {
    const { name } = await box.json("new");
    await box.type(name, `bash -c 'echo $$ >service; exec -a ssh-agent sleep 600'`);
    const pid = await box.pidFrom("service");
    expect((await box.json("ls")).sessions).toMatchObject([{ childCount: 1, sharedServices: [] }]);
    expect(pidsOf((await box.json("kill", name, "--yes")).endedProcesses)).toContain(pid);
  });

  test("leaves a Moorage that was started from the session", async ({ box }) => {
    const { name } = await box.json("new");
    await box.type(name, `setsid -f sh -c 'echo $$ >serving; exec node ${MOORAGE} serve' >/dev/null 2>&1`);
    const supervisor = await box.pidFrom("serving");
    await until(() => existsSync(join(box.profile, "supervisor.sock")));
    expect((await box.json("kill", name, "--yes")).survivors).toMatchObject([{ pid: supervisor }]);
    expect(await box.json("kill", "--strays", "--yes")).toMatchObject({ endedProcesses: [] });
    expect(isRunning(supervisor)).toBe(true);
  });

  test("ends one process alone, and refuses an identity that is stale or no member", async ({ box }) => {
    const { newNode, call, sweep, child } = await supervise(box);
    const { session } = await newNode();
    const [first, second] = await escapeFrom(box, session.name, ["setsid", "nohup"]);
    const { processes } = (await sweep()).sessions[0];
    const [one, other] = [first, second].map((pid) => processes.find((process) => process.pid === pid));
    const end = (kind, ...picked) => call("process.end", { machine: "local", kind, processes: picked });

    expect(
      await end("members", { ...other, start: other.start - 1 }, { ...other, pid: child.pid }),
    ).toMatchObject({ endedProcesses: [] });
    expect(await end("strays", other)).toMatchObject({ endedProcesses: [], survivors: [{ pid: second }] });
    expect(await end("members", one)).toMatchObject({ endedProcesses: [{ pid: first }], survivors: [] });
    expect([first, second].filter(isRunning)).toEqual([second]);
  });
});

describeWith(["tmux"], "strays", () => {
  test("are what a plain kill-session leaves, with their session, memory and ports", async ({ box }) => {
    const { name } = await box.json("new");
    const server =
      "net.createServer().listen(0, '127.0.0.1', function () { fs.writeFileSync('port', String(this.address().port)) })";
    await box.type(name, `setsid -f node -e "${server}" -- --token hunter2 >/dev/null 2>&1`);
    const port = await box.pidFrom("port");
    const [deaf] = await escapeFrom(box, name, ["double-fork"]);
    expect((await box.json("ls")).sessions[0].ports).toEqual([port]);
    await box.tmux("node-terminal", "kill-session", "-t", `=${name}`);

    await expect
      .poll(async () => (await box.json("ls")).strays)
      .toMatchObject([
        { session: name, ports: [port], program: "node", command: expect.stringContaining("--token •••") },
        { session: name, pid: deaf, memoryBytes: expect.any(Number), command: "sleep 600" },
      ]);
    expect((await box.moorage("ls")).stdout).toMatch(new RegExp(`2 strays.*${name}.*${port}`, "s"));
    expect((await box.json("kill", "--strays")).reason).toContain("--yes");
    expect(await box.json("kill", "--strays", "--yes")).toMatchObject({
      ok: true,
      endedProcesses: { length: 2 },
      survivors: [],
    });
    const reuse = createServer().listen(port, "127.0.0.1");
    await once(reuse, "listening");
    reuse.close();
  });

  test("are found for a session that Moorage never saw, but not for one of another name", async ({ box }) => {
    await box.orphan("mine");
    await escapeFrom(box, "mine", ["setsid"]);
    await box.json("ls");
    await box.orphan("nt-unseen");
    const [pid] = await escapeFrom(box, "nt-unseen", ["setsid"]);
    await box.tmux("node-terminal", "kill-server");
    await expect
      .poll(async () => (await box.json("ls")).strays)
      .toMatchObject([{ pid, session: expect.stringContaining("node-terminal") }]);
  });

  test("are not the processes of a server that another has hidden", async ({ box }) => {
    const { name } = await box.json("new");
    await escapeFrom(box, name, ["setsid"]);
    await box.json("ls");
    await box.run("rm", [await box.format(name, "#{socket_path}")]);
    await box.orphan("nt-second-server");
    expect(await box.json("ls")).toMatchObject({
      strays: [],
      warnings: [expect.stringContaining("its socket was replaced")],
    });
    expect((await box.json("kill", name, "--yes")).reason).toContain("Nothing was ended");
  });
});

describeWith(["tmux"], "totals", () => {
  test("five forks sharing 300 MB read as 300 MB, and the parts add up", async ({ box }) => {
    const script = `$| = 1; vec($m, 300 * ${MB} - 1, 8) = 1; $m =~ tr/\\0/x/; fork or sleep 600 for 1..5; print "forked\\n"; sleep 600`;
    const { name } = await box.json("new", "--", "perl", "-e", script);
    await until(async () => (await box.screen(name)).includes("forked"));
    const { sessions, breakdown, memory } = await box.json("ls");
    expect(Math.abs(sessions[0].memoryBytes / (300 * MB) - 1)).toBeLessThan(0.05);
    expect(sessions[0].rssBytes).toBeGreaterThan(1800 * MB);
    expect(breakdown.sessionBytes).toBe(sessions[0].memoryBytes);
    expect(Math.min(breakdown.tmuxBytes, breakdown.moorageBytes)).toBeGreaterThan(0);
    expect(Object.values(breakdown).reduce((a, b) => a + b)).toBe(memory.totalBytes - memory.availableBytes);
  });

  test.skipIf(process.platform !== "linux")(
    "CPU agrees with top, however long ago it was last asked for",
    async ({ box }) => {
      const { newNode, call, sweep, clock } = await superviseHere(box);
      await box.type((await newNode()).session.name, "sh -c 'echo $$ >busy; while :; do :; done'");
      const pid = await box.pidFrom("busy");
      const processes = (await sweep()).sessions[0].processes.filter((process) => process.pid === pid);
      const ratioAfter = async (pauseMs: number) => {
        await clock.advance(pauseMs);
        const [{ usage }, { stdout }] = await Promise.all([
          call("process.cpu", { machine: "local", processes }),
          box.run("top", ["-b", "-n", "2", "-d", "0.5", "-p", String(pid)]),
        ]);
        return usage[0].percent / Number(stdout.trim().split(/\s+/).at(-4));
      };
      // On a busy machine the two can see different half seconds.
      for (const pauseMs of [100, 30_000])
        await expect.poll(() => ratioAfter(pauseMs)).toSatisfy((ratio) => Math.abs(ratio - 1) < 0.15);
    },
  );

  test("CPU is measured afresh each time, so a loop that stopped reads 0", async ({ box }) => {
    const { newNode, call, sweep } = await supervise(box);
    await box.type((await newNode()).session.name, "sh -c 'echo $$ >busy; while :; do :; done'");
    const pid = await box.pidFrom("busy");
    const processes = (await sweep()).sessions[0].processes.filter((process) => process.pid === pid);
    const percent = async () => (await call("process.cpu", { machine: "local", processes })).usage[0].percent;
    await expect.poll(percent).toSatisfy((value) => value > 20 && value < 110);
    signal(pid, "SIGSTOP");
    expect(await percent()).toBeLessThan(5);
  });
});
