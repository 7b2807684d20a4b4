import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect } from "vitest";
import { describeService } from "../../src/core/supervisor/service.ts";
import { query } from "../support/client.ts";
import { test } from "../support/fixture.ts";
import { onPath } from "../support/on-path.ts";
import { describeWith } from "../support/programs.ts";
import { isRunning, MB, MOORAGE, type Sandbox, until } from "../support/sandbox.ts";
import { idleAgent, installStandIns } from "../support/stand-ins.ts";
import { onTerminal } from "../support/terminal.ts";

const logOf = (box: Sandbox) =>
  readFileSync(join(box.profile, "logs/supervisor.log"), "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

/** The pids that have supervised, in order. */
const supervisors = (box: Sandbox) =>
  logOf(box)
    .filter(({ msg }) => msg === "supervising")
    .map(({ pid }) => pid);

const ownerOf = async (box: Sandbox, name: string) =>
  (await box.json("status", "--owners")).sessions.find((each) => each.name === name).owner;

describeWith(["tmux"], "the daemon", () => {
  test("says that it is ready, owns its machine's sessions, and on SIGTERM stops and ends none", async ({
    box,
  }) => {
    const { name } = await box.json("new");
    expect(await ownerOf(box, name)).toBe(null);
    const { child, line } = await box.start("daemon");
    expect(line).toContain("ready");
    expect(await ownerOf(box, name)).toEqual({
      kind: "daemon",
      pid: child.pid,
      basis: "daemon",
      canWrite: true,
    });
    expect((await box.json("status")).sessions[0]).not.toHaveProperty("owner");
    expect((await box.moorage("status", "--owners")).stdout).toMatch(
      new RegExp(`OWNER.*daemon ${child.pid}`, "s"),
    );
    for (const path of ["", "supervisor.sock", "logs/supervisor.log"])
      expect(statSync(join(box.profile, path)).mode & 0o077).toBe(0);

    child.kill("SIGTERM");
    expect(await once(child, "exit")).toEqual([0, null]);
    expect(await box.sessionNames()).toEqual([name]);
    expect(logOf(box).at(-1)).toMatchObject({ level: "info", msg: "stopped", pid: child.pid });
  });

  test("spares a command the loading of zod and of the store, which would be a fifth of its time", async ({
    box,
  }) => {
    const hook = box.write(
      "loaded.cjs",
      'process.on("exit", () => console.error(JSON.stringify(Object.keys(require.cache))));',
    );
    async function codeOfLs() {
      const { stderr } = await box.run(process.execPath, ["--require", hook, MOORAGE, "ls"]);
      return JSON.parse(stderr)
        .map((path) => readFileSync(path, "latin1"))
        .join("");
    }
    const heavy = /ZodError|CREATE TABLE/;
    expect(heavy.test(await codeOfLs())).toBe(true);
    await box.start("daemon");
    expect(heavy.test(await codeOfLs())).toBe(false);
  });

  test("names a damaged register of profiles while it runs", async ({ box }) => {
    await box.start("daemon");
    box.write("profile/profiles/owners.99.json", '{"owners": [null]}');
    expect(await box.json("ls")).toMatchObject({ ok: false, reason: expect.stringContaining("is damaged") });
  });

  test("outlives a hangup and its reader when it is not on a terminal, as under nohup", async ({ box }) => {
    const { name } = await box.json("new");
    const child = box.spawn(process.execPath, [MOORAGE, "daemon"]);
    child.stdout.destroy();
    await expect.poll(async () => (await ownerOf(box, name))?.pid).toBe(child.pid);
    child.kill("SIGHUP");
    expect((await ownerOf(box, name))?.pid).toBe(child.pid);
  });

  test("stops with the terminal that it runs in", async ({ box }) => {
    const terminal = onTerminal(box, ["daemon"]);
    await until(() => terminal.output.includes("ready"));
    terminal.pty.kill("SIGHUP");
    expect([await terminal.exited, logOf(box).at(-1).msg]).toEqual([0, "stopped"]);
  });

  for (const ending of ["SIGTERM", "SIGKILL"] as const) {
    test(`stands by beside a supervisor, and one of three takes over on its ${ending}`, async ({ box }) => {
      const { name } = await box.json("new");
      const first = (await box.serve()).child;
      const standbys = await Promise.all([1, 2, 3].map(() => box.start("daemon")));
      for (const { line } of standbys) expect(line).toMatch(/ready.*stands by/);
      expect(supervisors(box)).toEqual([first.pid]);

      first.kill(ending);
      await until(() => supervisors(box).length > 1);
      const pids = standbys.map(({ child }) => child.pid);
      await expect.poll(async () => pids.includes((await ownerOf(box, name))?.pid)).toBe(true);
      expect(supervisors(box)).toHaveLength(2);
      expect(pids).toContain(supervisors(box)[1]);
      expect(pids.filter(isRunning)).toEqual(pids);
    });
  }

  test("that is stopped claims nothing, is not replaced, and leaves commands read-only", async ({ box }) => {
    const { name } = await box.json("new");
    const { child } = await box.start("daemon");
    child.kill("SIGSTOP");
    const [standby, owner, killed, sent, doctor] = await Promise.all([
      box.start("daemon"),
      ownerOf(box, name),
      box.json("kill", name, "--yes"),
      box.json("send", name, "true", "--force"),
      box.json("doctor"),
    ]);
    expect(standby.line).toContain("stands by");
    expect(owner).toBe(null);
    for (const reply of [killed, sent, doctor])
      expect(reply).toMatchObject({ ok: false, reason: expect.stringContaining("does not answer") });
    expect([await box.sessionNames(), supervisors(box)]).toEqual([[name], [child.pid]]);

    child.kill("SIGCONT");
    await expect.poll(() => ownerOf(box, name)).toMatchObject({ kind: "daemon" });
    expect(supervisors(box)).toEqual([child.pid]);
  });

  test("that is stopped in the middle of a command leaves it to read by itself", async ({ box }) => {
    const { name } = await box.json("new");
    box.write("profile/settings.json", '{ "watch": false }');
    // Only the daemon has this variable, so only its own tmux stops it.
    box.program("tmux", `[ ! -s "$STOP" ] || kill -STOP $(cat "$STOP"); exec ${onPath("tmux")} "$@"`);
    const child = box.spawn(process.execPath, [MOORAGE, "daemon"], { STOP: join(box.root, "stop") });
    await once(child.stdout, "data");
    await box.json("ls");
    box.write("stop", String(child.pid));
    expect((await box.json("ls")).sessions).toMatchObject([{ name }]);
  });

  test("makes its socket again if that is deleted", async ({ box }) => {
    await box.start("daemon");
    const socket = join(box.profile, "supervisor.sock");
    rmSync(socket);
    await until(() => existsSync(socket));
    expect((await box.json("new")).ok).toBe(true);
  });

  test("and its standby never reap one session twice", async ({ box }) => {
    installStandIns(box);
    const { name } = await idleAgent(box);
    box.write(
      "profile/settings.json",
      JSON.stringify({ reaper: { idleTimeoutHours: 0.0001, graceHours: 0.0001 } }),
    );
    await Promise.all([box.start("daemon"), box.start("daemon")]);
    await Promise.all([
      box.json("reap"),
      box.json("reap"),
      until(async () => (await box.json("log")).events.length > 0, 40_000),
    ]);
    expect((await box.json("log")).events).toMatchObject([{ action: "sleep", name, by: "the reaper" }]);
    expect(logOf(box).filter(({ msg }) => msg === "sleep")).toMatchObject([{ name, by: "the reaper" }]);
  });

  test("and every command tell of a supervisor that speaks another protocol", async ({ box }) => {
    await box.json("ls");
    const refusal = { type: "refused", reason: "The running supervisor speaks protocol 2, not 1." };
    const newer = createServer((socket) =>
      socket
        .on("error", () => {})
        .resume()
        .end(`${JSON.stringify(refusal)}\n`),
    );
    await once(newer.listen(join(box.profile, "supervisor.sock")), "listening");
    box.onDispose(() => newer.close());
    for (const command of ["daemon", "serve", "ls"])
      expect(await box.json(command)).toEqual({ ok: false, reason: refusal.reason });
  });

  test("rotates its log, and keeps three older ones", async ({ box }) => {
    for (const suffix of [".1", ".2", ".3"]) box.write(`profile/logs/supervisor.log${suffix}`, suffix);
    box.write("profile/logs/supervisor.log", "x".repeat(3 * MB));
    await box.start("daemon");
    const read = (suffix: string) =>
      readFileSync(join(box.profile, `logs/supervisor.log${suffix}`), "utf8").slice(0, 2);
    expect([logOf(box).length, ...[".1", ".2", ".3"].map(read)]).toEqual([1, "xx", ".1", ".2"]);
    expect(readdirSync(join(box.profile, "logs"))).toHaveLength(4);
  });

  for (const withDaemon of [false, true]) {
    test(`${withDaemon ? "serves" : "is not needed by"} twenty commands started together`, {
      timeout: 120_000,
    }, async ({ box }) => {
      if (withDaemon) await box.start("daemon");
      const commands = Array.from({ length: 20 }, (_, index) => ["new", "ls", "new", "status"][index % 4]);
      const replies = await Promise.all(commands.map((command) => box.json(command)));
      expect(replies.filter(({ ok }) => !ok)).toEqual([]);
      expect((await box.sessionNames()).sort()).toEqual(replies.flatMap(({ name }) => name ?? []).sort());
      expect(query(box, "SELECT count(*) AS n FROM projects")).toEqual([{ n: 1 }]);
    });
  }
});

test("daemon install writes a service that spares tmux and starts it, and uninstall removes it", async ({
  box,
}) => {
  const log = box.write("calls", "");
  for (const program of ["systemctl", "launchctl"]) box.program(program, `echo "$*" >>${log}`);
  const { path, started } = await box.json("daemon", "install");
  expect([started, path.startsWith(box.home)]).toEqual([true, true]);
  const text = readFileSync(path, "utf8");
  expect(text).toMatch(/^KillMode=process$|AbandonProcessGroup<\/key><true/m);
  for (const part of [MOORAGE, box.profile, box.env.TMUX_TMPDIR]) expect(text).toContain(part);
  expect(readFileSync(log, "utf8")).toMatch(/enable|bootstrap/);

  expect(await box.json("daemon", "uninstall")).toMatchObject({ ok: true, removed: true });
  expect([existsSync(path), readFileSync(log, "utf8")]).toEqual([
    false,
    expect.stringMatching(/disable --now|bootout/),
  ]);
  for (const program of ["systemctl", "launchctl"]) box.program(program, "echo no bus >&2; exit 1");
  expect(await box.json("daemon", "install")).toMatchObject({
    started: false,
    warnings: [expect.stringContaining("no bus")],
  });
});

test("a service looks for other apps' sessions where the shell does", ({ box }) => {
  expect(describeService({ ...box.env, XDG_CONFIG_HOME: "/config" }, "linux").text).toContain(
    'Environment="XDG_CONFIG_HOME=/config"',
  );
});

test("a service file keeps an awkward path as text", ({ box }) => {
  const environment = { ...box.env, PATH: '/a b/"c"/100%/<d>&\\' };
  expect(describeService(environment, "linux").text).toContain(
    'Environment="PATH=/a b/\\"c\\"/100%%/<d>&\\\\"\n',
  );
  expect(describeService(environment, "darwin").text).toContain(
    '<string>/a b/"c"/100%/&#60;d&#62;&#38;\\</string>',
  );
});
