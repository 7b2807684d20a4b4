import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { test } from "../support/fixture.ts";
import { describeWith, programs } from "../support/programs.ts";
import { isRunning, MB, MOORAGE, signal, until } from "../support/sandbox.ts";

describeWith(["tmux"], "moorage ls", () => {
  test("says that there are no sessions only when both sockets have said so", async ({ box }) => {
    const reply = await box.json("ls");
    expect(reply).toMatchObject({ ok: true, sessions: [], strays: [], warnings: [] });
    expect(reply.memory.availableBytes).toBeLessThan(reply.memory.totalBytes);
    expect((await box.moorage("ls")).stdout).toContain("No sessions.");
  });

  test("lists both sockets largest first, with what each session really holds", async ({ box }) => {
    const { name } = await box.json("new", "--title", "Big", "--", ...box.hog(200).split(" "));
    await box.orphan("nt-small", box.hog(30), "nodeterm-rmt");
    await box.orphan("not-ours", box.hog(10));
    await until(async () => (await box.screen(name)).includes("holding"));
    await until(async () => (await box.screen("nt-small", "nodeterm-rmt")).includes("holding"));

    const { sessions } = await box.json("ls");
    expect(sessions).toMatchObject([
      {
        name,
        socket: "node-terminal",
        title: "Big",
        project: "home",
        claim: "node",
        attached: false,
        childCount: 1,
      },
      { name: "nt-small", socket: "nodeterm-rmt", title: null, project: null, claim: "orphan" },
    ]);
    expect(Math.abs(sessions[0].memoryBytes / (200 * MB) - 1)).toBeLessThan(0.05);
    expect(sessions[0].rssBytes).toBeGreaterThan(sessions[0].memoryBytes);
  });

  test("counts all windows and panes as one row, without their own shells", async ({ box }) => {
    await box.orphan("nt-wide");
    await box.tmux("node-terminal", "split-window", "-t", "=nt-wide:", "bash", "--norc");
    await box.tmux("node-terminal", "new-window", "-t", "=nt-wide:", "bash", "--norc");
    await box.type("nt-wide", "sh -c 'sleep 600 & sleep 600 & wait'");
    await expect
      .poll(async () => (await box.json("ls")).sessions)
      .toMatchObject([{ childCount: 3, processes: { length: 6 } }]);
  });

  test("takes another profile's session for another app's", async ({ box }) => {
    await box.run(process.execPath, [MOORAGE, "new", "--title", "Theirs"], {
      env: { MOORAGE_HOME: join(box.root, "other") },
    });
    expect((await box.json("ls")).sessions).toMatchObject([
      { claim: "other-app", title: "Theirs", nodeId: null },
    ]);
  });

  test("aligns wide characters, and lets no title drive the terminal", async ({ box }) => {
    await box.json("new", "--title", "red \x1b[31m");
    await box.json("new", "--cwd", join(box.write("世界/file", ""), ".."), "--title", "wide");
    const { stdout } = await box.moorage("ls");
    expect(stdout).not.toContain("\x1b");
    const lines = stdout.replace("世界", "....").split("\n");
    const columnOf = (word: string) => lines.find((line) => line.includes(word))?.indexOf(word);
    expect(columnOf("wide")).toBe(columnOf("TITLE"));
    expect(columnOf("red ")).toBe(columnOf("TITLE"));
  });

  test("cannot measure without tmux", async ({ box }) => {
    const { status, stdout } = await box.run(process.execPath, [MOORAGE, "ls", "--json"], {
      env: { PATH: box.home, SHELL: "/bin/false" },
    });
    expect([status, JSON.parse(stdout)]).toEqual([
      1,
      { ok: false, reason: "tmux is not installed, or is not on the PATH." },
    ]);
  });

  test.for([
    [
      "echo 'tmux: error while loading shared libraries: libevent.so: No such file or directory' >&2; exit 127",
      /libevent/,
    ],
    ["echo 'error connecting to /tmp/x (Permission denied)' >&2; exit 1", /Permission denied/],
    ["exit 0", /could not be understood/],
  ])("cannot measure with a tmux that does: %s", async ([script, cause], { box }) => {
    box.program("tmux", script);
    expect(await box.json("ls")).toEqual({ ok: false, reason: expect.stringMatching(cause) });
  });

  test("cannot measure when the server hangs, and shows the other socket's rows with a warning", async ({
    box,
  }) => {
    await box.orphan("nt-stuck");
    const server = Number(await box.format("nt-stuck", "#{pid}"));
    signal(server, "SIGSTOP");
    expect(await box.json("ls")).toEqual({ ok: false, reason: "tmux did not answer within 5 s." });

    await box.orphan("nt-fine", undefined, "nodeterm-rmt");
    expect(await box.json("ls")).toMatchObject({
      ok: true,
      sessions: [{ name: "nt-fine" }],
      strays: null,
      warnings: [expect.stringContaining("node-terminal")],
    });
  });

  test("recovers a deleted socket, and starts no second server", async ({ box }) => {
    const { name } = await box.json("new");
    const [server, socket = ""] = (await box.format(name, "#{pid} #{socket_path}")).split(" ");
    rmSync(socket);
    expect((await box.json("ls")).sessions).toMatchObject([{ name }]);

    rmSync(join(socket, ".."), { recursive: true });
    const second = await box.json("new");
    expect(await box.format(second.name, "#{pid}")).toBe(server);
  });

  test("sends no SIGUSR1 to another program that holds the socket's path", async ({ box }) => {
    await box.json("ls");
    const socket = join(box.root, `tmux-${process.getuid?.()}/node-terminal`);
    const stranger = box.spawn("perl", [
      "-MIO::Socket::UNIX",
      "-e",
      "$s = IO::Socket::UNIX->new(Local => shift, Listen => 1); sleep 600",
      socket,
    ]);
    await until(() => existsSync(socket));
    rmSync(socket);
    expect(await box.json("ls")).toMatchObject({ ok: true, sessions: [] });
    expect(isRunning(stranger.pid)).toBe(true);
  });

  test("shows a session whose pane vanished as not measured, never as 0", async ({ box }) => {
    await box.orphan("nt-going");
    const pane = await box.format("nt-going", "#{pane_pid}");
    box.program(
      "tmux",
      `out=$(${programs.tmux.path} "$@") || exit; printf '%s\\n' "$out" | sed 's/\t${pane}\t/\t4194000\t/'`,
    );
    expect((await box.json("ls")).sessions).toMatchObject([
      { memoryBytes: null, childCount: null, processes: null },
    ]);
  });
});
