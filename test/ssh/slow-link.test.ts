import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { WebSocket } from "ws";
import { Client } from "../../src/protocol/client.ts";
import { connect, supervise } from "../support/client.ts";
import { test } from "../support/fixture.ts";
import { bracketed, recorder } from "../support/paste.ts";
import { describeWith } from "../support/programs.ts";
import { until } from "../support/sandbox.ts";
import { newRemoteNode, REMOTE, startSshd } from "../support/sshd.ts";
import { keyBehind } from "../support/web-socket.ts";
import { Wire } from "../support/wire.ts";

const KBIT = 125;
const SLOW = { timeout: 240_000 };
const PASTE = Array.from({ length: 50_000 }, (_, index) => `${index}`.padEnd(10)).join("");

/** Several times what the link carries, and still kind to the tests beside it. */
const FLOOD = `perl -e 'for (;; select undef, undef, undef, 0.1) { print "line ", ++$n, " of a flood, as long as that of a log\\n" for 0..500 + rand 99 }'`;

/** Every state that a machine's link is in from now on. */
function statesOf(window, machine: string): Set<string> {
  const states = new Set<string>();
  window.client.subscribe("machines", (all) => states.add(all.find(({ id }) => id === machine).link));
  return states;
}

/** A page's connection, over a wire of its own. */
async function pageBehindWire(box, link: string) {
  const wire = await new Wire(Number(new URL(link).port)).listen();
  box.onDispose(() => wire.close());
  const origin = `http://127.0.0.1:${wire.port}`;
  const socket = new WebSocket(`ws://127.0.0.1:${wire.port}/socket?key=${await keyBehind(link)}`, { origin });
  await until(() => socket.readyState === WebSocket.OPEN);
  const listen = ({ message, close }) =>
    socket.on("message", (data) => message(String(data))).on("close", close);
  return {
    wire,
    client: new Client({ send: (text) => socket.send(text), listen, close: () => socket.close() }, "window"),
  };
}

// They mostly wait, so they do it together.
describeWith(["tmux", "sshd"], "a slow link", () => {
  test.concurrent("carries a paste of 500,000 characters at 200 kbit/s", SLOW, async ({ box }) => {
    const remote = await startSshd(box);
    const window = await supervise(box);
    const typed = recorder(remote.far);
    const node = await newRemoteNode(window, remote, { command: typed.command });
    await typed.started();
    const [view, states] = [await window.view(node.id), statesOf(window, remote.machine)];
    remote.wire.bytesPerSecond = 200 * KBIT;
    view.write(bracketed(PASTE));
    await until(() => view.gaps || typed.read().endsWith("201~"), 100_000);
    expect(typed.read() === bracketed(PASTE)).toBe(true);
    expect([states.has("reconnecting"), remote.logins()]).toEqual([false, 1]);
  });

  test.concurrent("carries a prompt of that length, while sweeps go on", SLOW, async ({ box }) => {
    const remote = await startSshd(box);
    const window = await supervise(box);
    const typed = recorder(remote.far);
    const { session } = await newRemoteNode(window, remote, { command: typed.command });
    await typed.started();
    const states = statesOf(window, remote.machine);
    remote.wire.bytesPerSecond = 200 * KBIT;
    const sent = window.call("prompt.force", { session, id: "long", text: PASTE });
    await window.sweep(remote.machine);
    expect(typed.read()).toBe("");
    await sent;
    await until(() => typed.read().includes(PASTE));
    expect([states.has("reconnecting"), remote.logins()]).toEqual([false, 1]);
  });

  test.concurrent("to a browser carries that paste, and as long an answer", SLOW, async ({ box }) => {
    const { link } = await box.serve();
    const window = await connect(box);
    const typed = recorder(box);
    const node = await window.newNode({ command: typed.command });
    await typed.started();
    const [up, down] = [await pageBehindWire(box, link), await pageBehindWire(box, link)];
    const stream = up.client.attach(
      node.id,
      { cols: 80, rows: 24 },
      { output: (_, parsed) => parsed(), closed() {} },
    );
    await stream.attached;
    up.wire.bytesPerSecond = down.wire.bytesPerSecondBack = 200 * KBIT;
    stream.write(bracketed(PASTE));

    const path = box.write("long", PASTE.slice(0, 375_000));
    const read = await down.client.call("file.read", { machine: "local", path, offset: 0, length: 400_000 });
    expect([read.reason, read.base64?.length]).toEqual([undefined, 500_000]);
    await until(() => typed.read().endsWith("201~"), 60_000);
    expect(typed.read() === bracketed(PASTE)).toBe(true);
    expect(await down.client.call("machine.list", {})).toMatchObject({ ok: true });
  });
});

describeWith(["tmux", "sshd"], "floods on a slow link", () => {
  test("in eight terminals are shown as stills, drop nothing, take keys, and end", SLOW, async ({ box }) => {
    const remote = await startSshd(box);
    const { far, wire, machine } = remote;
    const window = await supervise(box);
    const [nodes, views] = [[], []];
    while (nodes.length < 9) nodes.push(await newRemoteNode(window, remote));
    for (const { id } of nodes) views.push(await window.view(id));
    const [quiet, ...flooding] = views;
    const [states, logins] = [statesOf(window, machine), remote.logins()];
    const attached = async () =>
      (await far.tmux(REMOTE, "list-clients", "-F", "#{session_name}")).stdout.trim().split("\n");

    wire.bytesPerSecondBack = 1000 * KBIT;
    for (const { session } of nodes.slice(1)) await far.type(session.name, FLOOD, REMOTE);
    await expect.poll(attached, { timeout: 60_000 }).toEqual([nodes[0].session.name]);
    // The way there is free, so a key need not wait for the way back.
    flooding[0].write("\x03");
    await until(async () => /\$\s*$/.test(await far.screen(nodes[1].session.name, REMOTE)));
    await far.type(nodes[1].session.name, `stty raw -echo opost; ${FLOOD} & cat >~/typed`, REMOTE);
    // As a jump host would, loopback holds megabytes that were sent before. Twelve seconds of those are enough.
    const before = wire.bytesSentBack;
    let isDrained = false;
    const swept = window.sweep(machine).then(() => (isDrained = true));
    await until(() => isDrained || wire.bytesSentBack > before + 12 * 1000 * KBIT, 60_000);
    wire.bytesPerSecondBack = 0;
    await swept;
    wire.bytesPerSecondBack = 1000 * KBIT;

    for (const view of flooding) view.output = "";
    await until(() => flooding.every(({ output }) => output.split("\x1b[1;1Hline ").length > 2), 60_000);
    quiet.write("echo $((6 * 7))\r");
    await until(() => quiet.output.includes("42"));
    expect((await window.sweep(machine)).sessions.map(({ watched }) => watched)).not.toContain(false);

    const ended = views.pop();
    await window.call("session.end", { session: nodes.pop().session });
    await expect.poll(() => ended.closed).toBe("gone");

    // The paste needs a client of tmux, and the terminal's reply and the click are for none.
    const keys = [
      "a",
      "é世",
      "\x1bOA",
      "\x1b[>0;276;0c",
      "\x1b[<0;5;5M",
      "\x1b",
      ";",
      "\r",
      "x".repeat(100),
      "z",
    ];
    for (const key of keys) flooding[0].write(key);
    wire.bytesPerSecondBack = 0;
    await expect
      .poll(() => [flooding[0].gaps, readFileSync(join(far.home, "typed"), "utf8")])
      .toEqual([0, `aé世\x1b[A\x1b;\r${"x".repeat(100)}z`]);
    await far.tmux(REMOTE, "respawn-pane", "-k", "-t", `=${nodes[1].session.name}:`, "sleep 600");
    for (const { session } of nodes.slice(2))
      await far.tmux(REMOTE, "send-keys", "-t", `=${session.name}:`, "C-c");
    await expect
      .poll(async () => [(await attached()).length, views.map(({ gaps, closed }) => [gaps, closed])], {
        timeout: 70_000,
      })
      .toEqual([8, views.map(() => [0, null])]);
    expect([states.has("reconnecting"), remote.logins()]).toEqual([false, logins]);
  });
});
