import { once } from "node:events";
import { closeSync, openSync } from "node:fs";
import { open as openFile } from "node:fs/promises";
import { join } from "node:path";
import { expect } from "vitest";
import { openLocalPty } from "../../src/core/machine/local-pty.ts";
import { Gateway } from "../../src/core/supervisor/gateway.ts";
import { channelPair } from "../../src/core/supervisor/transports/channels.ts";
import { Client } from "../../src/protocol/client.ts";
import { LIMITS } from "../../src/protocol/limits.ts";
import { connect, supervise, superviseHere } from "../support/client.ts";
import { test } from "../support/fixture.ts";
import { bracketed, LONG_TEXT, recorder } from "../support/paste.ts";
import { describeWith } from "../support/programs.ts";
import { signal, until } from "../support/sandbox.ts";
import { onTerminal } from "../support/terminal.ts";

const PASTE = bracketed(LONG_TEXT);

async function recording(box, window) {
  const typed = recorder(box);
  const node = await window.newNode({ command: typed.command });
  await typed.started();
  return { typed, node, name: node.session.name };
}

test("what a program has not read when it dies is written to no later terminal", async ({ box }) => {
  function open(script: string) {
    const seen = { output: "", exited: false };
    const listener = {
      data: (data: string) => Object.assign(seen, { output: seen.output + data }),
      exit: () => Object.assign(seen, { exited: true }),
    };
    return Object.assign(seen, openLocalPty(["sh", "-c", script], { cols: 80, rows: 24 }, listener, box.env));
  }
  const fifo = join(box.root, "fifo");
  await box.run("mkfifo", [fifo]);
  const first = open("stty raw -echo; echo ready; exec sleep 600");
  await until(() => first.output.includes("ready"));

  // Node's four threads wait for a writer, so whatever is queued for them is late.
  const readers = [1, 2, 3, 4].map(() => openFile(fifo));
  const written = first.write(LONG_TEXT);
  first.kill();
  await until(() => first.exited);
  // They are given the lowest free descriptors, with the one that has just closed. They echo.
  const later = [1, 2, 3].map(() => open("exec cat"));
  const writer = openSync(fifo, "w");
  for (const reader of readers) await (await reader).close();
  closeSync(writer);
  const arrived = await written;

  for (const terminal of later) terminal.write("own");
  await until(() => later.every(({ output }) => output));
  expect(later.map(({ output }) => output.slice(0, 30))).toEqual(["own", "own", "own"]);
  expect(arrived).toBe(false);
});

describeWith(["tmux"], "input", () => {
  test("is delivered whole after its view has closed, and before the keys of the next view", async ({
    box,
  }) => {
    const window = await supervise(box);
    const { typed, node, name } = await recording(box, window);
    const first = await window.view(node.id);
    first.write(PASTE);
    first.detach();
    const second = await window.view(node.id);
    second.write("after");
    second.detach();
    await typed.expectWhole(`${PASTE}after`);
    await expect.poll(() => box.format(name, "#{session_attached}")).toBe("0");
    expect([first.gaps, second.gaps]).toEqual([0, 0]);
  });

  test("is delivered whole if the connection closes before the terminal has opened", async ({ box }) => {
    const { typed, node } = await recording(box, await supervise(box));
    const { client } = await connect(box);
    client.attach(node.id, { cols: 80, rows: 24 }, { output() {}, closed() {} }).write(PASTE);
    client.close();
    await typed.expectWhole(PASTE);
  });

  test("is delivered whole by a supervisor that is asked to quit", async ({ box }) => {
    const window = await supervise(box);
    const { typed, node } = await recording(box, window);
    (await window.view(node.id)).write(PASTE);
    await until(typed.read);
    window.child.kill("SIGTERM");
    await once(window.child, "exit");
    await typed.expectWhole(PASTE);
  });

  test("is handed on whole by a relay that quits while its supervisor is held up", async ({ box }) => {
    const daemon = await supervise(box);
    const { typed, node } = await recording(box, daemon);
    const gateway = new Gateway(box.env);
    const [near, far] = channelPair();
    const client = new Client(near, "window");
    await gateway.connect(far);
    const view = client.attach(node.id, { cols: 80, rows: 24 }, { output() {}, closed() {} });
    await view.attached;
    daemon.child.kill("SIGSTOP");
    view.write(PASTE);
    let hasFinished = false;
    const finishing = gateway.finish().then(() => {
      hasFinished = true;
    });
    await box.sessionNames();
    expect(hasFinished).toBe(false);
    daemon.child.kill("SIGCONT");
    await finishing;
    await typed.expectWhole(PASTE);
  });

  test("is delivered whole by an attach that detaches right behind it", async ({ box }) => {
    const typed = recorder(box);
    const { name } = await box.json("new", "--", ...typed.command);
    const terminal = onTerminal(box, ["attach", name]);
    await until(() => terminal.output.includes("recording"));
    terminal.pty.write(`${PASTE}\x1d`);
    await until(() => terminal.output.includes("Detached from"));
    await typed.expectWhole(PASTE);
  });

  test("loses no character when the supervisor stalls in the middle of it", async ({ box }) => {
    const window = await superviseHere(box);
    const { typed, node } = await recording(box, window);
    const view = await window.view(node.id);
    const stalling = setInterval(() => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20), 40);
    box.onDispose(() => clearInterval(stalling));
    const paste = bracketed("世界😀".repeat(30_000));
    view.write(paste);
    await typed.expectWhole(paste);
  });

  test("that is cut by the death of its attach client is reported, also after a detach", async ({ box }) => {
    const window = await supervise(box);
    const { node, name } = await recording(box, window);
    const view = await window.view(node.id);
    const [server, client] = (await box.format(name, "#{pid} #{client_pid}")).split(" ").map(Number);
    signal(server, "SIGSTOP");
    view.write(PASTE);
    view.detach();
    await window.call("machine.list");
    signal(client, "SIGKILL");
    await expect.poll(() => view.gaps).toBe(1);
  });

  test("is held only up to a limit for a terminal that takes none, and ends there", async ({ box }) => {
    const window = await superviseHere(box);
    const { typed, node, name } = await recording(box, window);
    const view = await window.view(node.id);
    const server = Number(await box.format(name, "#{pid}"));
    signal(server, "SIGSTOP");
    // Each key is counted with what it costs to keep.
    const keys = LIMITS.heldInputLength / 100;
    for (let count = 0; count < keys; count++) view.write("x");
    await expect.poll(() => view.gaps).toBe(1);
    view.write("dropped");
    signal(server, "SIGCONT");
    await until(typed.read);
    view.resume();
    view.write("resumed");
    await expect.poll(() => typed.read().replace(/^x+/, "")).toBe("resumed");
    expect(typed.read().length).toBeLessThan(keys);
  });
});
