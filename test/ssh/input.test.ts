import { expect } from "vitest";
import { supervise } from "../support/client.ts";
import { test } from "../support/fixture.ts";
import { bracketed, LONG_TEXT, recorder } from "../support/paste.ts";
import { describeWith } from "../support/programs.ts";
import { until } from "../support/sandbox.ts";
import { newRemoteNode, REMOTE, startSshd } from "../support/sshd.ts";
import { onTerminal } from "../support/terminal.ts";

async function recording(box) {
  const remote = await startSshd(box);
  const window = await supervise(box);
  const typed = recorder(remote.far);
  const node = await newRemoteNode(window, remote, { command: typed.command });
  await typed.started();
  return { ...remote, window, typed, node, view: await window.view(node.id) };
}

describeWith(["tmux", "sshd"], "input over SSH", () => {
  test("ends at a gap, which is reported, and goes on only once that is known", async ({ box }) => {
    const { wire, window, machine, typed, view } = await recording(box);
    view.write("rm -rf build/");
    await typed.expectWhole("rm -rf build/");
    wire.freeze();
    view.write("tmp");
    await window.call("machine.list");
    view.output = "";
    wire.down();
    await until(() => window.link(machine) === "blip");
    view.write("\r");
    wire.up();
    await until(() => view.output.includes("recording"));
    view.write("\r");

    view.resume?.();
    view.write("!");
    await expect.poll(typed.read).toMatch(/!$/);
    expect([typed.read(), view.gaps, view.closed]).toEqual(["rm -rf build/!", 1, null]);
  });

  test("is delivered whole after a stall, when its view has long closed", async ({ box }) => {
    const { wire, window, far, typed, node, view } = await recording(box);
    view.write("a");
    await typed.expectWhole("a");
    const thaw = wire.freeze();
    view.write(bracketed(LONG_TEXT));
    view.write("z");
    view.detach();
    await window.call("machine.list");
    thaw();
    await typed.expectWhole(`a${bracketed(LONG_TEXT)}z`);
    await expect.poll(() => far.format(node.session.name, "#{session_attached}", REMOTE)).toBe("0");
    expect(view.gaps).toBe(0);
  });

  test("loses no character between the packets of a slow link", async ({ box }) => {
    const { wire, typed, view } = await recording(box);
    wire.bytesPerSecond = 50_000;
    const paste = bracketed("世界😀".repeat(4500));
    view.write(paste);
    await typed.expectWhole(paste);
  });

  test("ends an attach at a gap, and none of it reaches the shell behind", async ({ box }) => {
    const { far, wire } = await startSshd(box);
    const typed = recorder(far);
    const { name } = await box.json("new", "--host", "far", "--", ...typed.command);
    const terminal = onTerminal(box, ["attach", name, "--host", "far"]);
    await until(() => terminal.output.includes("recording"));
    terminal.pty.write("rm -rf build/");
    await typed.expectWhole("rm -rf build/");
    wire.freeze();
    terminal.pty.write("tmp");
    await until(() => wire.heldBytes > 0);
    wire.cut();
    await until(() => terminal.output.includes("Keys are no longer sent"));
    terminal.pty.write("unseen\r");
    expect(await terminal.exited).toBe(1);
    expect(terminal.output).toContain("may not have arrived");
    expect(terminal.output).not.toContain("unseen");
    expect(typed.read()).toBe("rm -rf build/");
  });

  test("that ends the session is no gap, though the exit is back before its echo", async ({ box }) => {
    const { wire } = await startSshd(box);
    const { name } = await box.json("new", "--host", "far");
    const terminal = onTerminal(box, ["attach", name, "--host", "far"]);
    await until(() => terminal.output.includes("$ "));
    wire.latencyMs = 100;
    terminal.pty.write("tmux kill-session\r");
    expect([await terminal.exited, terminal.output]).toEqual([0, expect.stringContaining("has ended")]);
  });
});
