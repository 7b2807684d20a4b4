import { mkdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { environmentBytesScript } from "../../src/core/machine/darwin/kernel-commands.ts";
import { LocalMachine } from "../../src/core/machine/local.ts";
import { CHEAP } from "../../src/core/sessions/observer.ts";
import { sample } from "../../src/core/supervisor/watch.ts";
import { superviseHere } from "../support/client.ts";
import { escapeFrom } from "../support/escapes.ts";
import { test } from "../support/fixture.ts";
import { callsOf, installMacTools } from "../support/mac-tools.ts";
import { describeWith } from "../support/programs.ts";
import { isRunning, MB, until } from "../support/sandbox.ts";
import { installStandIns, ready, tell } from "../support/stand-ins.ts";

function onMac(box) {
  installMacTools(box);
  box.write("ps.log", "");
  return superviseHere(box, { machine: new LocalMachine(box.env, "darwin") });
}
const psLog = (box) => readFileSync(join(box.root, "ps.log"), "utf8");

describeWith(["tmux"], "a machine read through ps, top and lsof", () => {
  test("joins footprints, keeps RSS for a pid that top missed, and ends members", async ({ box }) => {
    const { newNode, sweep, call } = await onMac(box);
    const { session } = await newNode();
    const members = await escapeFrom(box, session.name, ["setsid", "env-i"]);
    box.write("footprints", `${members[0]}  300M+\n`);
    const { memory, sessions } = await sweep();
    expect(memory).toMatchObject({ totalBytes: 8192 * MB, availableBytes: 7168 * MB });
    expect(sessions[0]).toMatchObject({
      childCount: 2,
      processes: [{ pid: members[0], memoryBytes: 300 * MB }, {}, {}],
    });
    expect(sessions[0].processes[1].memoryBytes).toBeGreaterThan(0);

    await call("session.end", { session });
    expect(members.filter(isRunning)).toEqual([]);
    expect(psLog(box)).toMatch(/^(begin C UTC\nend\n)+$/);
  });

  test("takes none of the slow paths of ps and top", async ({ box }) => {
    const { newNode, sweep, call } = await onMac(box);
    const { session } = await newNode();
    await sweep();
    await call("session.end", { session });
    const chosen = callsOf(box, "ps").filter((line) => line.includes(" -p "));
    expect(chosen.length).toBeGreaterThan(0);
    for (const line of chosen) expect(line).toContain(" -x ");
    expect(callsOf(box, "ps").join("\n")).not.toMatch(/tty=|-E/);
    expect(new Set(callsOf(box, "top"))).toEqual(new Set(["top -l 1 -F -R -stats pid,mem"]));
  });

  test("looks for a hidden server only when the sockets' folder has changed, and finds it", async ({
    box,
  }) => {
    installMacTools(box);
    const machine = new LocalMachine(box.env, "darwin");
    await box.orphan("nt-a");
    await machine.listSockets();
    const before = callsOf(box, "lsof");
    for (let round = 0; round < 3; round++) await machine.listSockets();
    expect(callsOf(box, "lsof")).toEqual(before);

    const [pid, path] = (await box.format("nt-a", "#{pid} #{socket_path}")).split(" ");
    box.program("lsof", `printf '%s\\n' p${pid} n${path}`);
    rmSync(path);
    expect((await machine.listSockets())["node-terminal"]).toMatchObject({ sessions: [{ name: "nt-a" }] });
  });

  test("the guard and the history follow the footprint while RSS stands still", async ({ box }) => {
    const { newNode, clock, core, call } = await onMac(box);
    const { session } = await newNode();
    const [pid] = await escapeFrom(box, session.name, ["nohup"]);
    for (const gigabytes of [1, 2, 3, 4]) {
      box.write("footprints", `${pid} ${gigabytes}G\n`);
      clock.time += 15_000;
      await sample(core, core.machines.local);
    }
    expect(core.guard.notices()).toMatchObject([{ runaway: { process: { pid } } }]);
    const { points } = core.history.read("local", 0).find(({ name }) => name === session.name);
    expect(points.map(([, bytes]) => Math.floor(bytes / (1024 * MB)))).toEqual([1, 2, 3, 4]);

    // A cheap table runs no top, and does not fall back to RSS.
    const tops = callsOf(box, "top").length;
    await core.machines.local.observer.observe(CHEAP);
    expect(callsOf(box, "top")).toHaveLength(tops);
    expect(core.machines.local.observer.memoryOf(session.run)).toBeGreaterThan(4096 * MB);

    box.program("top", "exit 1");
    await sample(core, core.machines.local);
    expect(core.machines.local.observer.membersOf(session.run).map((row) => row.memoryBytes)).toEqual([
      null,
      null,
    ]);
    await expect(call("machine.sweep", { machine: "local" })).rejects.toThrow("top failed");
  });

  test("a process that has given itself a title is still known by its environment", async ({ box }) => {
    const { newNode, sweep } = await onMac(box);
    const { session } = await newNode();
    box.write(
      "home/titled.js",
      'process.title = "titled"; require("fs").writeFileSync("pid", String(process.pid)); setInterval(() => {}, 1000)',
    );
    await box.type(session.name, "setsid -f node titled.js </dev/null >/dev/null 2>&1");
    const pid = await box.pidFrom("pid");
    expect((await sweep()).sessions[0].processes).toContainEqual(expect.objectContaining({ pid }));
  });

  test("ps -E finds members, with their non-ASCII text whole, where the kernel cannot be asked", async ({
    box,
  }) => {
    box.env.LC_ALL = "C";
    const { newNode, sweep } = await onMac(box);
    box.program("osascript", "exit 1");
    const { session } = await newNode();
    box.write("home/é世.pl", 'open my $file, ">", "pid"; print $file $$; close $file; sleep 600');
    await box.type(session.name, "setsid -f perl *.pl </dev/null >/dev/null 2>&1");
    const pid = await box.pidFrom("pid");
    expect((await sweep()).sessions[0].processes).toContainEqual(
      expect.objectContaining({ pid, command: "perl é世.pl" }),
    );
  });

  test.for([
    ["echo 'ps: denied' >&2; exit 1", "ps failed: ps: denied"],
    ["exit 0", "ps listed no processes."],
  ])("a ps that does %s means could not measure", async ([hook, reason], { box }) => {
    const { sweep } = await onMac(box);
    box.write("ps.hook", hook);
    await expect(sweep()).rejects.toThrow(reason);
  });

  test("without vm_stat there is no reading", async ({ box }) => {
    const { sweep } = await onMac(box);
    box.program("vm_stat", "exit 1");
    expect(await sweep()).toMatchObject({
      memory: null,
      breakdown: null,
      warnings: [expect.stringContaining("vm_stat failed")],
    });
  });

  test("a ps that takes 20 s never runs twice at once, and the watch backs off", async ({ box }) => {
    const { clock, sweep } = await onMac(box);
    box.write("ps.hook", `while [ -e ${box.root}/ps.hook ]; do sleep 0.02; done`);
    const watching = clock.advance(1000);
    await until(() => psLog(box).includes("begin"));
    const sweeps = Promise.all([sweep(), sweep(), sweep()]);
    clock.time += 20_000;
    rmSync(join(box.root, "ps.hook"));
    await Promise.all([watching, sweeps]);
    expect(psLog(box)).toMatch(/^(begin C UTC\nend\n){2,4}$/);

    const afterSweeps = psLog(box);
    await clock.advance(35_000);
    expect(psLog(box)).toBe(afterSweeps);
  });
});

describeWith(["tmux"], "an agent on a Mac", () => {
  const FLAGS = ["--settings", '{"a": 1}', "--add-dir", "/Application Support/é世"];
  const PROMPT = "never use --dangerously-skip-permissions here";

  /** Has one turn in a new node, and tries to put it to sleep. */
  async function sleepAfterATurn(box, { newNode, call, core }, command: string[]) {
    const { id, session } = await newNode({ command });
    const conversation = await ready(box, session.name);
    await tell(box, session.name, ["hello", "done"]);
    const refusal = await call("session.sleep", { session }).then(
      () => null,
      (error) => error.message,
    );
    return { id, name: session.name, conversation, refusal, stored: core.layout.node(id).resumption };
  }

  test("wakes with the very arguments that it had, from a path with a space", async ({ box }) => {
    installStandIns(box, ["claude"]);
    const program = join(box.root, "Application Support/claude");
    mkdirSync(join(box.root, "Application Support"));
    renameSync(join(box.root, "bin/claude"), program);
    const mac = await onMac(box);
    const { id, name, conversation, refusal } = await sleepAfterATurn(box, mac, [program, PROMPT, ...FLAGS]);
    expect(refusal).toBeNull();

    await mac.call("node.wake", { nodeId: id });
    await ready(box, name);
    expect(await box.screen(name)).toContain(JSON.stringify(["--resume", conversation, ...FLAGS]));
  });

  test.for([[FLAGS], [[PROMPT]]])(
    "is not slept on a guess at %j, and none is stored",
    async ([args], { box }) => {
      installStandIns(box, ["claude"]);
      const mac = await onMac(box);
      box.program("osascript", "exit 1");
      expect(await sleepAfterATurn(box, mac, ["claude", ...args])).toMatchObject({
        refusal: expect.stringContaining("exact arguments of Claude Code could not be read"),
        stored: expect.not.objectContaining({ secrets: expect.anything() }),
      });
    },
  );

  test("has its whole environment printed for sealing, byte for byte", async ({ box }) => {
    await onMac(box);
    const child = box.spawn("/usr/bin/env", ["-i", "A=it's\né", "EMPTY=", "/bin/sleep", "600"]);
    await until(() => readFileSync(`/proc/${child.pid}/comm`, "utf8") === "sleep\n");
    const { stdout } = await box.run("sh", ["-c", `${environmentBytesScript} ${child.pid}`]);
    expect(Buffer.from(stdout.trim().split("\n").map(Number)).toString()).toMatch(/^A=it's\né\0EMPTY=\0+$/);
  });
});
