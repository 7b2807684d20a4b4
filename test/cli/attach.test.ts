import { once } from "node:events";
import { expect } from "vitest";
import { test } from "../support/fixture.ts";
import { describeWith } from "../support/programs.ts";
import { MOORAGE, until } from "../support/sandbox.ts";
import { REMOTE, startSshd } from "../support/sshd.ts";
import { installStandIns } from "../support/stand-ins.ts";
import { onTerminal } from "../support/terminal.ts";

describeWith(["tmux", "sshd"], "attach", () => {
  for (const where of ["here", "over SSH"]) {
    test(`${where} types into the session at this terminal's size, holds no lock, and detaches`, async ({
      box,
    }) => {
      const [there, socket, host] =
        where === "here"
          ? [box, "node-terminal", []]
          : [(await startSshd(box)).far, REMOTE, ["--host", "far"]];
      const { name } = await box.json("new", ...host);
      const terminal = onTerminal(box, ["attach", name, ...host], { cols: 101, rows: 33 });
      await until(() => terminal.output.includes("$ "));
      terminal.pty.write("echo é-$((6*7))\r");
      await until(() => terminal.output.includes("é-42"));
      const size = () => there.format(name, "#{window_width}x#{window_height}", socket);
      expect(await size()).toBe("101x33");
      terminal.pty.resize(90, 20);
      await expect.poll(size).toBe("90x20");
      expect((await box.json("new")).ok).toBe(true);

      terminal.pty.write("\x1d");
      expect(await terminal.exited).toBe(0);
      expect(terminal.output).toContain(`Detached from ${name}`);
      await expect.poll(() => there.format(name, "#{session_attached}", socket)).toBe("0");
    });
  }

  test("leaves the sizing of another program's session to tmux", async ({ box }) => {
    await box.orphan("nt-theirs");
    const terminal = onTerminal(box, ["attach", "nt-theirs"], { cols: 101, rows: 33 });
    await expect.poll(() => box.format("nt-theirs", "#{window_width}")).toBe("101");
    terminal.pty.resize(90, 20);
    await expect.poll(() => box.format("nt-theirs", "#{window_width}")).toBe("90");
    terminal.pty.write("\x1d");
    await terminal.exited;
    expect((await box.tmux("node-terminal", "show-options", "-w", "-t", "=nt-theirs:")).stdout).toBe("");
  });

  test("needs a terminal and a running session, and returns when that ends", async ({ box }) => {
    const { name } = await box.json("new");
    expect((await box.json("attach", name)).reason).toContain("needs a terminal");
    const attached = onTerminal(box, ["attach", name]);
    await until(() => attached.output.includes("$ "));
    await box.json("sleep", name, "--force");
    expect([await attached.exited, attached.output]).toEqual([0, expect.stringContaining("has ended")]);
    const late = onTerminal(box, ["attach", name]);
    expect([await late.exited, late.output]).toEqual([1, expect.stringContaining(`moorage wake ${name}`)]);
  });
});

describeWith(["tmux"], "ls --watch", () => {
  test("lists again and again, with no escapes in a pipe, and leaves quietly when that closes", async ({
    box,
  }) => {
    const child = box.spawn(process.execPath, [MOORAGE, "ls", "--watch"]);
    const printed = { stdout: "", stderr: "" };
    for (const stream of ["stdout", "stderr"])
      child[stream].on("data", (text) => {
        printed[stream] += text;
      });
    await until(() => printed.stdout.includes("No sessions"));
    const { name } = await box.json("new");
    await until(() => printed.stdout.includes(name));
    child.stdout.destroy();
    expect([(await once(child, "exit"))[0], printed.stderr]).toEqual([0, ""]);
    expect(printed.stdout).not.toContain("\x1b");
  });
});

describeWith(["tmux", "sshd"], "doctor", () => {
  test("checks limits, agents and every project's machine, and fails with a remedy when one is out of reach", async ({
    box,
  }) => {
    const { wire } = await startSshd(box);
    installStandIns(box, ["codex"]);
    await box.json("new", "--host", "far");
    const { ok, checks } = await box.json("doctor");
    expect(ok).toBe(true);
    expect(checks.map(({ name }) => name)).toEqual(
      expect.arrayContaining(["tmux", "open files", "ptys", "agents", "ssh", "far", "database"]),
    );
    expect(checks.find(({ name }) => name === "agents").detail).toContain("Codex");
    expect((await box.json("doctor", "--host", "far")).checks).toContainEqual(
      expect.objectContaining({ name: `socket ${REMOTE}`, detail: expect.stringContaining("1 session") }),
    );

    wire.down();
    for (const host of [[], ["--host", "far"]])
      expect(await box.moorage("doctor", ...host)).toMatchObject({
        status: 1,
        stdout: expect.stringContaining('See what "ssh far'),
      });
  });
});
