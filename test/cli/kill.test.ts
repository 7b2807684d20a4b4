import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect } from "vitest";
import { test } from "../support/fixture.ts";
import { describeWith, programs } from "../support/programs.ts";
import { isRunning, MB, MOORAGE, until } from "../support/sandbox.ts";

describeWith(["tmux"], "moorage kill", () => {
  test("ends the session and its node, and says what came back", async ({ box }) => {
    const { name } = await box.json("new", "--", ...box.hog(50).split(" "));
    await until(async () => (await box.screen(name)).includes("holding"));
    const reply = await box.json("kill", name, "--yes");
    expect(reply).toMatchObject({ ok: true, ended: [{ name, socket: "node-terminal" }], survivors: [] });
    expect(reply.freedBytes / MB).toBeCloseTo(51, -1);
    expect(await box.sessionNames()).toEqual([]);
    expect((await box.json("kill", name, "--yes")).reason).toContain(`There is no such session: ${name}.`);
  });

  test.for(["nt-a-1", "nt-a-*", "nt-", "", "$0", "mine"])(
    "takes nothing for the name %j",
    async (name, { box }) => {
      await box.orphan("nt-a-12");
      await box.orphan("mine");
      const { status, stdout } = await box.moorage("kill", name, "--yes", "--json");
      expect([status, JSON.parse(stdout).ok]).toEqual([1, false]);
      expect(await box.sessionNames()).toEqual(["mine", "nt-a-12"]);
    },
  );

  test.for(["sleep", "wake"])(
    "nor does %s take a name for the start of another",
    async (command, { box }) => {
      await box.orphan("nt-a-12");
      expect((await box.json(command, "nt-a-1")).reason).toContain("no such session: nt-a-1");
      expect((await box.json("ls")).sessions).toMatchObject([{ name: "nt-a-12", claim: "orphan" }]);
    },
  );

  test("refuses a name that is on both sockets, and then ends only the one asked for", async ({ box }) => {
    await box.orphan("nt-twin");
    await box.orphan("nt-twin", undefined, "nodeterm-rmt");
    expect((await box.json("kill", "nt-twin", "--yes")).reason).toMatch(/node-terminal and nodeterm-rmt/);
    expect(await box.json("kill", "nt-twin", "--socket", "nodeterm-rmt", "--yes")).toMatchObject({
      ok: true,
    });
    expect([await box.sessionNames(), await box.sessionNames("nodeterm-rmt")]).toEqual([["nt-twin"], []]);
  });

  test("refuses with no terminal and no --yes", async ({ box }) => {
    await box.orphan("nt-a");
    expect((await box.json("kill", "nt-a")).reason).toContain("--yes");
    expect(await box.sessionNames()).toEqual(["nt-a"]);
  });

  test("asks on a terminal, holds no lock meanwhile, and spares a namesake that came since", async ({
    box,
  }) => {
    await box.orphan("nt-a");
    await box.orphan("asker", undefined, "user");
    const ask = async (count: number) => {
      await box.type("asker", `node ${MOORAGE} kill nt-a`, "user");
      await until(async () => (await box.screen("asker", "user")).split("[y/N]").length > count);
    };
    const answer = async (word: string, outcome: string) => {
      await box.type("asker", word, "user");
      await expect.poll(() => box.screen("asker", "user")).toContain(outcome);
    };

    await ask(1);
    await answer("", "Nothing was ended.");
    await ask(2);
    expect(await box.json("kill", "nt-a", "--yes")).toMatchObject({ ok: true });
    await box.orphan("nt-a");
    await answer("y", "has already ended");
    expect(await box.sessionNames()).toEqual(["nt-a"]);
    await ask(3);
    await answer(" Yes ", "Ended nt-a");
    expect(await box.sessionNames()).toEqual([]);
  });

  test("calls a sleeping node by its title, in the question and in the result", async ({ box }) => {
    const { name } = await box.json("new", "--title", "notes");
    expect((await box.moorage("sleep", "notes", "--force")).stdout).toContain("notes is asleep");
    await box.orphan("asker", undefined, "user");
    await box.type("asker", `node ${MOORAGE} kill notes`, "user");
    await expect
      .poll(() => box.screen("asker", "user"))
      .toMatch(new RegExp(`notes \\(${name}\\) is asleep.*y/N`, "s"));
    await box.type("asker", "y", "user");
    await expect
      .poll(() => box.screen("asker", "user"))
      .toContain(`Removed the node notes (${name}): nothing was running.`);
  });

  test("says so when the kill did not land, and signals nothing", async ({ box }) => {
    const { name } = await box.json("new", "--", "sh", "-c", "echo $$ >pid; exec sleep 600");
    const pid = await box.pidFrom("pid");
    box.program("tmux", `case "$*" in *kill-session*) exit 0;; esac; exec ${programs.tmux.path} "$@"`);
    expect((await box.json("kill", name, "--yes")).reason).toBe(
      `“sh 1” (${name}) is still running: the kill did not land.`,
    );
    expect((await box.json("ls")).sessions).toMatchObject([{ name, claim: "node" }]);
    expect(isRunning(pid)).toBe(true);
  });

  test("leaves the panes of a grouped session to the session that remains", async ({ box }) => {
    await box.orphan(
      "nt-first",
      "setsid sh -c 'echo $$ >left; exec sleep 600' & echo $$ >pane; exec sleep 600",
    );
    await box.tmux("node-terminal", "new-session", "-d", "-s", "nt-second", "-t", "nt-first");
    const pids = [await box.pidFrom("pane"), await box.pidFrom("left")];
    expect(await box.json("kill", "nt-first", "--yes")).toMatchObject({
      ok: true,
      endedProcesses: [],
      freedBytes: 0,
    });
    expect(pids.filter(isRunning)).toEqual(pids);
  });

  test("finishes when it is run inside the session that it ends", async ({ box }) => {
    const { name } = await box.json("new");
    await box.type(
      name,
      `setsid sh -c 'echo $$ >left; exec sleep 600'; sleep 0.2; node ${MOORAGE} kill ${name} --yes`,
    );
    const left = await box.pidFrom("left");
    await until(() => !isRunning(left));
    expect(await box.json("ls")).toMatchObject({ sessions: [], strays: [] });
  });

  test("finishes when that session's hangup comes while tmux is being asked", async ({ box }) => {
    const { name } = await box.json("new");
    // A hangup goes to the whole job, which the shell has made the command lead.
    const hangingUp = box.write(
      "hanging-up/tmux",
      `#!/bin/sh
[ -e "$HOME/killed" ] && kill -s HUP -- "-$PPID"
case "$*" in *kill-session*) : >"$HOME/killed" ;; esac
exec ${programs.tmux.path} "$@"
`,
      0o755,
    );
    await box.type(name, "setsid sh -c 'echo $$ >left; exec sleep 600'");
    const left = await box.pidFrom("left");
    await box.type(name, `PATH=${dirname(hangingUp)}:$PATH node ${MOORAGE} kill ${name} --yes`);
    await until(() => !isRunning(left));
    expect(existsSync(join(box.home, "killed"))).toBe(true);
  });
});
