import { expect, vi } from "vitest";
import { LocalMachine } from "../../src/core/machine/local.ts";
import { connect, supervise, superviseHere } from "../support/client.ts";
import { test } from "../support/fixture.ts";
import { describeWith } from "../support/programs.ts";
import { until } from "../support/sandbox.ts";

const mouse = (button: number, col: number, row: number, end = "M") => `\x1b[<${button};${col};${row}${end}`;

describeWith(["tmux"], "terminal streams", () => {
  test("the wheel scrolls history, and a typed key leaves it without being lost", async ({ box }) => {
    const { newNode, view } = await supervise(box);
    const { id, session } = await newNode();
    const terminal = await view(id);
    terminal.write("seq 200\r");
    await until(async () => (await box.screen(session.name)).includes("\n200\n$"));
    terminal.write(mouse(64, 5, 5).repeat(3));
    await expect.poll(() => box.format(session.name, "#{scroll_position}")).toBe("9");
    for (const key of "echo $((6 * 7))\r") terminal.write(key);
    await expect.poll(() => box.screen(session.name)).toContain("$ echo $((6 * 7))\n42\n");
  });

  test("a drag copies through OSC 52, and leaves no buffer for a pane to read", async ({ box }) => {
    const { newNode, view } = await supervise(box);
    const { id, session } = await newNode();
    const terminal = await view(id);
    terminal.write("clear; echo 'héllo' '世界'\r");
    await until(() => terminal.output.includes("héllo 世界"));
    terminal.write(mouse(0, 1, 1) + mouse(32, 2, 1) + mouse(32, 11, 1));
    await until(() => terminal.output.includes("[0/0]"));
    terminal.write(mouse(0, 11, 1, "m"));
    await expect
      .poll(() => terminal.output)
      .toContain(`;${Buffer.from("héllo 世界").toString("base64")}\x07`);
    await expect.poll(async () => (await box.tmux("node-terminal", "list-buffers")).stdout).toBe("");

    terminal.write("\x1b[O");
    await expect.poll(() => box.format(session.name, "#{pane_in_mode}")).toBe("0");
  });

  test("the window has the size of whoever typed last", async ({ box }) => {
    const first = await supervise(box);
    const { id, session } = await first.newNode();
    const size = () => box.format(session.name, "#{window_width}x#{window_height}");
    const large = await first.view(id, { cols: 120, rows: 40 });
    const small = await (await connect(box)).view(id, { cols: 50, rows: 10 });
    expect(await size()).toBe("120x40");
    small.write("x");
    await expect.poll(size).toBe("50x10");
    large.resize(100, 30);
    small.detach();
    await expect.poll(size).toBe("100x30");
  });

  test("typing takes the size back even after a slow listing has shown the one before", async ({ box }) => {
    const machine = new LocalMachine(box.env);
    const { core, newNode, view } = await superviseHere(box, { machine });
    const { observer, tmux } = core.machines.local;
    const { id, session } = await newNode();
    const size = () => box.format(session.name, "#{window_width}x#{window_height}");
    const small = await view(id, { cols: 50, rows: 10 });
    const large = await view(id, { cols: 120, rows: 40 });
    const whileSmall = await observer.list();
    const resize = vi.spyOn(tmux, "resize");
    large.write("x");
    await expect.poll(() => resize.mock.settledResults).toMatchObject([{ type: "fulfilled" }]);
    expect(await size()).toBe("120x40");

    const listSockets = vi.spyOn(machine, "listSockets").mockResolvedValue(whileSmall);
    await observer.list();
    small.write("x");
    await expect.poll(size).toBe("50x10");

    listSockets.mockRestore();
    await box.tmux("node-terminal", "resize-window", "-t", `=${session.name}:`, "-x", "70", "-y", "20");
    await observer.list();
    small.write("x");
    await expect.poll(size).toBe("50x10");
  });

  test("a viewer that falls behind loses bytes, and then gets a redraw", async ({ box }) => {
    const { newNode, view } = await supervise(box);
    const { id, session } = await newNode();
    // Large, because tmux may cut a flood down to ten screens a second.
    const terminal = await view(id, { cols: 320, rows: 100 });
    terminal.acknowledging = false;
    terminal.write(`yes ${"words-to-fill-a-line".repeat(15)}\r`);
    await until(() => terminal.output.length > 256 * 1024);
    terminal.write("\x03");
    terminal.write("echo calm-$((6 * 7))\r");
    await until(async () => (await box.screen(session.name)).includes("calm-42"));
    expect(terminal.output.length).toBeLessThan(400 * 1024);
    expect(terminal.output).not.toContain("calm-42");

    terminal.acknowledging = true;
    for (const parsed of terminal.owed) parsed();
    await expect.poll(() => terminal.output).toContain("calm-42");
  });

  test("tells being detached from the session's end", async ({ box }) => {
    const { newNode, view } = await supervise(box);
    const { id, session } = await newNode();
    const detached = await view(id);
    await box.tmux("node-terminal", "detach-client", "-s", `=${session.name}`);
    await expect.poll(() => detached.closed).toBe("elsewhere");

    const exited = await view(id);
    exited.write("exit\r");
    await expect.poll(() => exited.closed).toBe("gone");
  });
});
