import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { test } from "../support/fixture.ts";
import { describeWith } from "../support/programs.ts";
import { MB, MOORAGE, until } from "../support/sandbox.ts";
import { installStandIns, ready, tell } from "../support/stand-ins.ts";
import { onTerminal } from "../support/terminal.ts";

/** Asks for bracketed paste, and keeps every byte that it is sent. */
const RECORDER = "stty raw -echo; printf '\\033[?2004hrecording'; exec cat >~/received";

describeWith(["tmux"], "send", () => {
  test("with nothing to send says only that, and an unknown option is no text", async ({ box }) => {
    for (const text of [[""], [" \n"], []])
      expect((await box.json("send", "nt-none", ...text)).reason).toMatch(/nothing to send/);
    expect(await box.moorage("send", "nt-none", "--wiat", "hello")).toMatchObject({ status: 2 });
  });

  test("reaches an agent, waits at its question, and needs --force behind Ctrl+Z and at a shell", async ({
    box,
  }) => {
    installStandIns(box);
    await box.start("daemon");
    const { name } = await box.json("new");
    await until(async () => (await box.screen(name)).includes("$"));
    const refused = async (cause: RegExp) => {
      expect((await box.json("send", name, "touch ran")).reason).toMatch(cause);
      expect(await box.screen(name)).not.toContain("touch");
    };
    await refused(/No agent is in front in “Terminal 1” \(nt-\w+\).*--force/);
    await box.type(name, "claude");
    await ready(box, name);
    await box.tmux("node-terminal", "copy-mode", "-t", `=${name}:`);
    expect(await box.json("send", name, "hello", "there")).toEqual({ ok: true, name, queued: false });
    await until(async () => (await box.screen(name)).includes("did hello there"));

    await tell(box, name, ["ask"]);
    expect(await box.json("send", name, "- quickly, a list")).toMatchObject({
      queued: true,
      reason: "Its agent needs you.",
    });
    expect((await box.json("send", name, "done", "--force")).ok).toBe(true);
    await until(async () => /did done\n.*did - quickly, a list/s.test(await box.screen(name)));
    await box.tmux("node-terminal", "send-keys", "-t", `=${name}:`, "C-z");
    await until(async () => (await box.screen(name)).includes("Stopped"));
    await refused(/No agent is in front/);
    expect((await box.tmux("node-terminal", "list-buffers")).stdout).toBe("");
  });

  test("takes standard input as one paste, however it was saved, which nothing in it can end", async ({
    box,
  }) => {
    await box.start("daemon");
    await box.orphan("nt-a-12", RECORDER);
    await until(async () => (await box.screen("nt-a-12")).includes("recording"));
    expect((await box.json("send", "nt-a-1", "x", "--force")).reason).toContain("no such session");
    const long = "é#(x);".repeat(20_000);
    const input = `\ufeffone\r\ntwo\x1b[201~\r\n${long}\r\n`;
    expect((await box.run(process.execPath, [MOORAGE, "send", "nt-a-12", "--force"], { input })).status).toBe(
      0,
    );
    await expect
      .poll(() => readFileSync(join(box.home, "received"), "utf8"))
      .toBe(`\x1b[200~one\rtwo[201~\r${long}\x1b[201~\r`);
    const tooLong = await box.run(process.execPath, [MOORAGE, "send", "nt-a-12", "-", "--force"], {
      input: "x".repeat(MB),
    });
    expect([tooLong.status, tooLong.stderr]).toEqual([1, expect.stringContaining("longer than")]);
  });
});

describeWith(["tmux"], "a title", () => {
  test("names a session where it is the only one, and never under --yes", async ({ box }) => {
    const { name } = await box.json("new", "--title", "Café API");
    const twins = [await box.json("new", "--title", "twin"), await box.json("new", "--title", "Twin")];
    const { reason } = await box.json("sleep", "twin", "--force");
    for (const twin of twins) expect(reason).toContain(twin.name);
    expect((await box.json("kill", "Café API", "--yes")).reason).toContain(`is the title of ${name}`);
    expect(await box.sessionNames()).toHaveLength(3);

    expect(await box.json("sleep", " cafe\u0301 api", "--force")).toMatchObject({ ok: true, name });
    expect(await box.json("wake", "CAFÉ API")).toMatchObject({ ok: true, name });
    const terminal = onTerminal(box, ["kill", "café api"]);
    await until(() => terminal.output.includes("End it?"));
    terminal.pty.write("y\r");
    expect(await terminal.exited).toBe(0);
    expect(await box.sessionNames()).not.toContain(name);
  });
});
