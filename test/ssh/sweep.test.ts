import { readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { query, supervise, superviseHere } from "../support/client.ts";
import { ALL_ESCAPES, escapeFrom } from "../support/escapes.ts";
import { test } from "../support/fixture.ts";
import { callsOf, installMacTools } from "../support/mac-tools.ts";
import { onPath } from "../support/on-path.ts";
import { describeWith } from "../support/programs.ts";
import { isRunning, MB, MOORAGE, type Sandbox, signal, until } from "../support/sandbox.ts";
import { newRemoteNode, REMOTE, startSshd } from "../support/sshd.ts";
import { freePort } from "../support/wire.ts";

const listener = (port: number) =>
  `perl -MIO::Socket::INET -e '$s = IO::Socket::INET->new(Listen => 1, LocalAddr => "127.0.0.1:${port}"); print "listening\\n"; sleep 600'`;

/** Sessions on both sockets, every kind of escape, a port, a stray and awkward names. */
async function furnish(far: Sandbox): Promise<number> {
  const port = await freePort();
  await far.orphan("nt-escapes", undefined, REMOTE);
  await escapeFrom(far, "nt-escapes", ALL_ESCAPES, REMOTE);
  await far.orphan("nt-hog", `${far.hog(30)}; :`);
  await far.orphan("nt-server", `${listener(port)}; :`, REMOTE);
  await far.orphan(
    "nt-odd",
    `A='x\nTMUX=/tmp/x,1,1' perl -e '$0 = "a) b\\n==> /proc/1/cmdline <==\\né"; $| = 1; print "named\\n"; sleep 600'; :`,
  );
  await far.orphan("nt-gone");
  await escapeFrom(far, "nt-gone", ["setsid"]);
  await far.tmux("node-terminal", "kill-session", "-t", "=nt-gone");
  await until(
    async () =>
      (await far.screen("nt-hog")).includes("holding") && (await far.screen("nt-odd")).includes("named"),
  );
  await until(async () => (await far.screen("nt-server", REMOTE)).includes("listening"));
  return port;
}

const comparable = ({ sessions, strays }) => {
  const processes = (rows) => rows.map(({ startedAt, ...row }) => row).sort((a, b) => a.pid - b.pid);
  return {
    sessions: sessions.map(({ name, socket, memoryBytes, childCount, ports, processes: rows }) => ({
      name,
      socket,
      memoryBytes,
      childCount,
      ports,
      processes: processes(rows),
    })),
    strays: processes(strays),
  };
};

describeWith(["tmux", "sshd", "dash", "busybox"], "the sweep's script", () => {
  for (const shell of ["dash", "bash", "busybox"]) {
    test(`under ${shell} gives the rows that the local reader gives`, async ({ box }) => {
      const { far } = await startSshd(box);
      const port = await furnish(far);
      const applets =
        shell === "busybox" ? (await box.run("busybox", ["--list"])).stdout.trim().split("\n") : ["sh"];
      for (const applet of applets) symlinkSync(onPath(shell), join(far.root, "bin", applet));

      const [remote, local] = [await box.json("ls", "--host", "far"), await far.json("ls")];
      expect(remote.reason).toBeUndefined();
      expect(comparable(remote)).toEqual(comparable(local));
      const named = (name) => remote.sessions.find((session) => session.name === name);
      expect(named("nt-escapes").childCount).toBe(ALL_ESCAPES.length);
      expect(named("nt-hog").memoryBytes).toBeGreaterThan(30 * MB);
      expect(named("nt-server").ports).toEqual([port]);
      expect(remote.strays).toHaveLength(1);
      expect(Math.abs(remote.strays[0].startedAt - local.strays[0].startedAt)).toBeLessThan(1500);
      expect(remote.memory.totalBytes).toBe(local.memory.totalBytes);

      expect(await box.json("kill", "nt-escapes", "--host", "far", "--yes")).toMatchObject({
        ok: true,
        survivors: [],
      });
      expect(named("nt-escapes").processes.filter(({ pid }) => isRunning(pid))).toEqual([]);
    });
  }
});

describeWith(["tmux", "sshd"], "a sweep over SSH", () => {
  test("counts once, as the local reader does, what is shared with an orphaned fork or through a mapping", async ({
    box,
  }) => {
    const { far } = await startSshd(box);
    const forks = `$| = 1; $held = "x"; $held x= 40 * ${MB}; if (!fork) { exit if fork; print "forked\\n" } else { wait } sleep 600`;
    await far.orphan("nt-forks", `perl -e '${forks}'; :`);
    const file = `/dev/shm/${far.root.split("/").at(-1)}`;
    box.onDispose(() => rmSync(file, { force: true }));
    const maps = `python3 -c 'import mmap, time; f = open("${file}", "a+b"); f.truncate(40 << 20); m = mmap.mmap(f.fileno(), 0); m[::4096] = b"x" * 10240; print("mapped", flush=True); time.sleep(600)'`;
    await far.orphan("nt-maps", `${maps} & ${maps}; :`);
    await until(
      async () =>
        (await far.screen("nt-forks")).includes("forked") &&
        /mapped\s+mapped|mappedmapped/.test(await far.screen("nt-maps")),
    );
    for (const { sessions } of [await box.json("ls", "--host", "far"), await far.json("ls")]) {
      expect(sessions).toHaveLength(2);
      for (const { name, memoryBytes, rssBytes } of sessions) {
        expect(rssBytes, name).toBeGreaterThan(80 * MB);
        expect(memoryBytes / MB, name).toSatisfy((megabytes) => megabytes > 40 && megabytes < 60);
      }
    }
  });

  test("is titled with its alias, shows nothing of this machine, and is empty only if tmux says so", async ({
    box,
  }) => {
    await startSshd(box);
    await box.orphan("nt-here");
    expect(await box.json("ls", "--host", "far")).toMatchObject({
      ok: true,
      machine: "far",
      sessions: [],
      strays: [],
    });
  });

  const BREAKAGES = {
    "a tmux that cannot start": [
      "tmux",
      "echo 'tmux: error while loading shared libraries: libevent' >&2; exit 127",
      "libevent",
    ],
    "a tmux that prints nothing": ["tmux", "exit 0", "could not be understood"],
    "an awk that fails": ["awk", "exit 2", "/proc failed"],
    "an empty process table": ["xargs", "exit 0", "incomplete"],
    "a shell that dies halfway": [
      "awk",
      "kill -9 $(tr '\\0' '\\n' </proc/$$/cmdline | sed -n 's/^self=//p')",
      "closed before it answered",
    ],
  };
  for (const [breakage, [program, script, cause]] of Object.entries(BREAKAGES)) {
    test(`with ${breakage} could not measure`, async ({ box }) => {
      const { far } = await startSshd(box);
      await far.orphan("nt-a", undefined, REMOTE);
      far.program(program, script);
      expect(await box.json("ls", "--host", "far")).toEqual({
        ok: false,
        reason: expect.stringContaining(cause),
      });
    });
  }

  test("with the master killed halfway could not measure, and the next one works", async ({ box }) => {
    const remote = await startSshd(box);
    const { far, machine } = remote;
    const window = await supervise(box);
    const node = await newRemoteNode(window, remote);
    far.program("awk", `echo $$ >${far.home}/held; exec sleep 600`);
    const sweep = window.client.call("machine.sweep", { machine });
    await far.pidFrom("held");
    rmSync(join(far.root, "bin/awk"));
    for (const { pid } of query(box, "SELECT pid FROM ledger_processes WHERE role = 'helper'"))
      signal(pid, "SIGKILL");
    expect(await sweep).toMatchObject({ ok: false });
    expect(window.node(node.id).state).toBe("live");
    expect((await window.sweep(machine)).sessions).toMatchObject([{ name: node.session.name }]);
  });

  test("with one server stopped lists the other, and says what is missing", async ({ box }) => {
    const { far } = await startSshd(box);
    await far.orphan("nt-a", undefined, REMOTE);
    await far.orphan("nt-b");
    signal(Number(await far.format("nt-b", "#{pid}")), "SIGSTOP");
    expect(await box.json("ls", "--host", "far")).toMatchObject({
      sessions: [{ name: "nt-a" }],
      strays: null,
      warnings: [expect.stringContaining("did not answer")],
    });
  });

  test("finds the sessions of a server whose socket was deleted", async ({ box }) => {
    const { far } = await startSshd(box);
    await far.orphan("nt-a", undefined, REMOTE);
    rmSync(await far.format("nt-a", "#{socket_path}", REMOTE));
    expect((await box.json("ls", "--host", "far")).sessions).toMatchObject([{ name: "nt-a" }]);
  });

  test("is one for all who ask at once, is never cached, and is never made by a timer", async ({ box }) => {
    const remote = await startSshd(box);
    const { far, machine } = remote;
    const log = far.write("reads", "");
    far.program("grep", `case "$*" in *meminfo*) echo >>${log};; esac; exec ${onPath("grep")} "$@"`);
    const reads = () => readFileSync(log, "utf8").length;
    const window = await superviseHere(box);
    await newRemoteNode(window, remote, { command: ["sleep", "600"] });
    // A new program in front earns a few looks, in case it turns out to be an agent.
    for (let round = 0; round < 7; round++)
      await window.clock.advance(9000).then(() => window.core.machines.get(machine).tracker.caughtUp());

    const before = reads();
    await window.clock.advance(90_000);
    expect(reads()).toBe(before);
    await Promise.all([1, 2, 3, 4, 5].map(() => window.sweep(machine)));
    expect(reads()).toBe(before + 1);
    await window.sweep(machine);
    expect(reads()).toBe(before + 2);
  });

  test("of a machine whose clock is hours behind does not make it look idle", async ({ box }) => {
    const { far } = await startSshd(box);
    const behind = 8 * 3600;
    await far.orphan("nt-a", undefined, REMOTE);
    far.program("date", `echo $(($(${onPath("date")} +%s) - ${behind}))`);
    far.program(
      "tmux",
      `${onPath("tmux")} "$@" >$HOME/out.$$ || exit; perl -pe 's/\\b1\\d{9}\\b/$& - ${behind}/ge' $HOME/out.$$`,
    );
    const [{ lastActiveAt }] = (await box.json("status", "--host", "far")).sessions;
    expect(Date.now() - lastActiveAt).toBeLessThan(600_000);
  });

  test("of a Mac goes through its own tools, and so does a kill", async ({ box }) => {
    const { far } = await startSshd(box);
    await far.orphan("nt-a", undefined, REMOTE);
    const [escaped] = await escapeFrom(far, "nt-a", ["deaf"], REMOTE);
    installMacTools(far);
    far.program("uname", "echo Darwin");
    far.write("footprints", `${escaped} 77M\n`);
    const { memory, sessions } = await box.json("ls", "--host", "far");
    expect(memory).toMatchObject({ totalBytes: 8192 * MB, availableBytes: 7168 * MB });
    expect(sessions[0].processes[0]).toMatchObject({ pid: escaped, memoryBytes: 77 * MB });
    expect(await box.json("kill", "nt-a", "--host", "far", "--yes")).toMatchObject({
      ok: true,
      survivors: [],
    });
    expect(isRunning(escaped)).toBe(false);
    expect(callsOf(far, "ps").filter((line) => / -E |tty=|(?<!-x) -p /.test(line))).toEqual([]);
  });

  test("of any other system has sessions, and no memory reading", async ({ box }) => {
    const { far } = await startSshd(box);
    await far.orphan("nt-a", undefined, REMOTE);
    far.program("uname", "echo FreeBSD");
    expect(await box.json("ls", "--host", "far")).toMatchObject({
      memory: null,
      sessions: [{ name: "nt-a", childCount: 0 }],
    });
  });

  test("of all machines gives each its own answer, and a slow one delays no other", async ({ box }) => {
    const [quick, slow, dead] = [
      await startSshd(box, { alias: "quick" }),
      await startSshd(box, { alias: "slow" }),
      await startSshd(box, { alias: "dead" }),
    ];
    const names = [(await box.json("new")).name];
    for (const { alias } of [quick, slow, dead]) names.push((await box.json("new", "--host", alias)).name);
    dead.wire.down();
    slow.far.program(
      "awk",
      `until [ -e ${slow.far.home}/go ]; do sleep 0.05; done; exec ${onPath("awk")} "$@"`,
    );

    let printed = "";
    box.spawn(process.execPath, [MOORAGE, "ls", "--all-hosts"]).stdout.on("data", (text) => {
      printed += text;
    });
    await until(
      () => printed.includes(names[0]) && printed.includes(names[1]) && printed.includes("could not measure"),
    );
    expect(printed).not.toContain(names[2]);
    slow.far.write("home/go", "");
    await until(() => printed.includes(names[2]));
    expect((await box.json("ls", "--all-hosts")).machines).toMatchObject([
      { ok: true, sessions: [{ name: names[0] }] },
      { ok: true, machine: quick.alias, sessions: [{ name: names[1] }] },
      { ok: true, machine: slow.alias, sessions: [{ name: names[2] }] },
      { ok: false, machine: dead.alias, reason: expect.stringContaining("could not be reached") },
    ]);
  });
});
