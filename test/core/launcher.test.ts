import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect } from "vitest";
import { paneArgv, paneScript } from "../../src/core/tmux/launch.ts";
import { NOT_RESUMED, PAUSED_OPTION } from "../../src/core/tmux/launcher.ts";
import { test } from "../support/fixture.ts";
import { describeWith, programs } from "../support/programs.ts";
import { type Sandbox, signal, until } from "../support/sandbox.ts";

// One process, since a shell whose child is stopped inside vfork never stops itself.
const JOB = `$| = 1; $SIG{CONT} = sub { print "continued\\n" }; print "job $$\\n"; while (1) { $_ = <STDIN> // next; exit $1 if /^exit (\\d+)/; print "got $_" }`;

/** Runs a command in a pane whose `/bin/sh` is the given shell. */
async function launch(box: Sandbox, shell: string, command: string[], resuming = false) {
  const sh = join(box.root, "system/sh");
  mkdirSync(join(box.root, "system"));
  symlinkSync(shell, sh);
  const script = paneScript({
    folder: box.home,
    command: { words: command, asTyped: true, variables: {}, prepare: "", resuming },
    environment: "",
    setup: "",
    replay: null,
  });
  const [file, argv] = [
    box.write("script", script.replaceAll("/bin/sh", sh)),
    paneArgv("run", "tmux", "script"),
  ];
  const tmux = (...args: string[]) => box.tmux("node-terminal", ...args);
  await tmux(
    ...["set-option", "-g", "remain-on-exit", "on", ";", "load-buffer", "-b", "script", file, ";"],
    ...["new-session", "-d", "-s", "pane", ...argv.map((word) => word.replaceAll("/bin/sh", sh))],
  );
  const count = async (text: string) => (await box.screen("pane")).split(text).length - 1;
  return {
    tmux,
    count,
    press: (key: string) => tmux("send-keys", "-t", "=pane:", key),
    job: () => until(async () => Number(/^job (\d+)$/m.exec(await box.screen("pane"))?.[1])),
    async reachesShell() {
      await until(async () => /\$$/.test((await box.screen("pane")).trimEnd()));
      await box.type("pane", "echo shell$((6 * 7))");
      await until(() => count("shell42"));
    },
  };
}

describeWith(["tmux", "dash"], "the launcher", () => {
  describe.for([
    ["dash", programs.dash.path ?? ""],
    ["bash", "/bin/bash"],
  ])("under %s", ([, shell]) => {
    test("brings its job back after every Ctrl+Z, and leaves a shell after Ctrl+C", async ({ box }) => {
      const { job, press, count, reachesShell } = await launch(box, shell, ["perl", "-e", JOB]);
      await job();
      for (const round of [1, 2, 3, 4]) {
        await press("C-z");
        await until(async () => (await count("continued")) === round);
        await box.type("pane", `line ${round}`);
        await until(() => count(`got line ${round}`));
      }
      await press("C-c");
      await reachesShell();
      expect(await box.format("pane", "#{pane_dead}")).toBe("0");
    });

    test("leaves a shell after Ctrl+C alone", async ({ box }) => {
      const { job, press, reachesShell } = await launch(box, shell, ["perl", "-e", JOB], true);
      await job();
      await press("C-c");
      await reachesShell();
      expect(await box.format("pane", "#{pane_dead}")).toBe("0");
    });

    test("leaves a paused job stopped until the pause ends", async ({ box }) => {
      const { job, tmux, count } = await launch(box, shell, ["perl", "-e", JOB]);
      const pid = await job();
      await tmux("set-option", "-t", "=pane:", PAUSED_OPTION, "1");
      signal(pid, "SIGSTOP");
      await until(async () => (await box.format("pane", "#{pane_current_command}")) === "sleep");
      expect(await count("continued")).toBe(0);

      await tmux("set-option", "-t", "=pane:", PAUSED_OPTION, "");
      await box.type("pane", "again");
      await until(() => count("got again"));
    });

    test("keeps the status of a resume that fails after Ctrl+Z", async ({ box }) => {
      const { job, press, count } = await launch(box, shell, ["perl", "-e", JOB], true);
      await job();
      await press("C-z");
      await until(() => count("continued"));
      await box.type("pane", "exit 3");
      await until(async () => (await box.format("pane", "#{pane_dead}")) === "1");
      // tmux can miss the exit of a pane, until another child of its own ends.
      await box.tmux("node-terminal", "run-shell", "true");
      await expect.poll(() => box.format("pane", "#{pane_dead_status}")).toBe(String(NOT_RESUMED.failed));
    });

    test("passes arguments and variables on as they are, and runs no file of the user's", async ({ box }) => {
      box.env.ENV = box.write("rc", "echo sourced");
      const words = ["a  b", "!! $HOME 'é世'", ""];
      const print = 'print map("<$_>", @ARGV, $ENV{ENV}, grep(/^MOORAGE_(RUN|LAUNCH)/, keys %ENV)), "\\n"';
      const { reachesShell } = await launch(box, shell, ["perl", "-e", print, ...words]);
      await reachesShell();
      const expected = [...words, box.env.ENV, "MOORAGE_RUN"].map((word) => `<${word}>`).join("");
      expect((await box.screen("pane")).split("\n")[0]).toBe(expected);
    });
  });
});
