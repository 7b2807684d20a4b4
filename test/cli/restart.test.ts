import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect } from "vitest";
import { test } from "../support/fixture.ts";
import { installOlder } from "../support/other-version.ts";
import { describeWith } from "../support/programs.ts";
import { isRunning, MOORAGE, until } from "../support/sandbox.ts";
import { onTerminal } from "../support/terminal.ts";

const ownerOf = async (box) => until(async () => (await box.json("status", "--owners")).sessions?.[0].owner);

describeWith(["tmux"], "a supervisor of another version", () => {
  test("is named by a command, and restarted on a yes with its sessions and its variables", async ({
    box,
  }) => {
    const { name } = await box.json("new");
    const shell = Number(await box.format(name, "#{pane_pid}"));
    const old = await installOlder(box).start(["daemon"], { NODETERM_SESSION_REAP_DISABLED: "1" });
    for (const command of ["ls", "daemon"])
      expect((await box.json(command)).reason).toMatch(
        new RegExp(`pid ${old.pid}\\) is version 0.0.1.*"moorage daemon restart"`),
      );

    box.env.NODETERM_SESSION_GRACE_HOURS = "never";
    expect((await box.json("doctor")).checks.at(-1)).toMatchObject({ name: "supervisor", status: "broken" });
    const answer = async (key: string) => {
      const terminal = onTerminal(box, ["ls"]);
      await until(() => terminal.output.includes("Restart it? [y/N]"));
      terminal.pty.write(`${key}\r`);
      return [await terminal.exited, terminal.output.includes(name), isRunning(old.pid)];
    };
    expect(await answer("n")).toEqual([1, false, true]);
    expect(await answer("y")).toEqual([0, true, false]);

    expect(isRunning(shell)).toBe(true);
    expect(await ownerOf(box)).toMatchObject({ kind: "daemon" });
    // It has the old one's variables, and none of those of the shell that asked.
    const { verdicts, warnings } = await box.json("reap", "--dry-run");
    expect([verdicts[0].reason, warnings]).toEqual([
      expect.stringContaining("NODETERM_SESSION_REAP_DISABLED"),
      [],
    ]);
  });

  test("goes with those that stand by for it, and a server comes back at its address", async ({ box }) => {
    await box.json("new");
    const older = installOlder(box);
    const [daemon, server] = [await older.start(["daemon"]), await older.start(["serve"])];
    const { outcome } = await box.json("daemon", "restart");
    expect(outcome).toMatch(/"moorage daemon" now runs.*"moorage serve --port \d+" now runs/);
    expect([isRunning(daemon.pid), isRunning(server.pid)]).toEqual([false, false]);
    await until(
      async () => (await fetch(server.link, { redirect: "manual" }).catch(() => null))?.status === 303,
    );
    expect(await ownerOf(box)).toMatchObject({ kind: "daemon" });
  });

  test("fails if one of them does not come back", async ({ box }) => {
    const older = installOlder(box);
    await older.start(["daemon"]);
    const server = await older.start(["serve"]);
    const restarting = box.json("daemon", "restart");
    await until(() => !isRunning(server.pid));
    const squatter = createServer();
    await once(squatter.listen(Number(new URL(server.link).port), "127.0.0.1"), "listening");
    box.onDispose(() => squatter.close());
    expect((await restarting).reason).toMatch(
      /"moorage daemon" now runs.*"moorage serve.*did not start again. Port \d+ is in use/,
    );
  });

  test("is started again through its service, if it has one", async ({ box }) => {
    const calls = join(box.root, "calls");
    const start = `MOORAGE_HOME=${box.profile} ${process.execPath} ${MOORAGE} daemon >/dev/null 2>&1 &`;
    for (const program of ["systemctl", "launchctl"]) box.program(program, "exit 0");
    await box.json("daemon", "install");
    for (const program of ["systemctl", "launchctl"])
      box.program(
        program,
        `echo "$*" >>${calls}; case $* in *restart*|*bootstrap*LaunchAgents*) ${start} ;; esac`,
      );
    await installOlder(box).start(["daemon"]);
    expect((await box.json("daemon", "restart")).outcome).toMatch(/service was restarted/);
    expect(readFileSync(calls, "utf8")).toMatch(/restart|bootstrap/);
  });

  test("is not signalled unless it is seen to hold the profile", async ({ box }) => {
    expect(await box.json("daemon", "restart")).toEqual({
      ok: false,
      reason: expect.stringMatching(/^No supervisor answers/),
    });
    const stranger = box.spawn("sleep", ["600"]);
    const reason = `The running supervisor (pid ${stranger.pid}) speaks protocol 1, not 2. The supervisor is older: restart it.`;
    const sandboxed = createServer((socket) =>
      socket
        .on("error", () => {})
        .resume()
        .end(`${JSON.stringify({ type: "refused", reason })}\n`),
    );
    await once(sandboxed.listen(join(box.profile, "supervisor.sock")), "listening");
    box.onDispose(() => sandboxed.close());
    expect((await box.json("daemon", "restart")).reason).toMatch(/^Process \d+ does not hold/);
    expect(isRunning(stranger.pid)).toBe(true);
  });
});
