import { createHash, randomBytes } from "node:crypto";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { text } from "node:stream/consumers";
import { beforeEach, expect, onTestFinished } from "vitest";
import { WebSocket } from "ws";
import { listenOnLoopback } from "../../src/core/machine/loopback.ts";
import { supervise } from "../support/client.ts";
import { devServer } from "../support/dev-server.ts";
import { test } from "../support/fixture.ts";
import { mayIsolate, NEEDS_ISOLATION } from "../support/namespace.ts";
import { describeWith } from "../support/programs.ts";
import { MB, type Sandbox, until } from "../support/sandbox.ts";
import { newRemoteNode, REMOTE, type Remote, startSshd } from "../support/sshd.ts";
import { freePort } from "../support/wire.ts";

async function runThere({ far, namespace }: Remote, words: string[]) {
  const [program, ...args] = [...namespace.enter, ...words];
  const child = far.spawn(program, args);
  await once(child.stdout, "data");
  return child;
}

/** Null if no answer comes. */
const get = (port: number, host = "127.0.0.1") =>
  fetch(`http://${host}:${port}/a?b`, { headers: { connection: "close" } }).then(
    (response) => response.text(),
    () => null,
  );

async function setUp(box: Sandbox, sshdConfig = "") {
  const remote = await startSshd(box, { isolated: true, sshdConfig });
  const [window, port] = [await supervise(box), await freePort()];
  const forward = (...more: string[]) => box.json("forward", String(port), "--host", "far", ...more);
  const listed = async () => (await window.call("port.list")).forwards;
  return { remote, window, port, forward, listed };
}

describeWith(["tmux", "sshd"], "a forwarded port", () => {
  beforeEach(({ skip }) => skip(!mayIsolate, NEEDS_ISOLATION));

  test("has the same number, on loopback only, with its session, until it is stopped", async ({ box }) => {
    const { remote, window, port, forward, listed } = await setUp(box);
    const { session } = await newRemoteNode(window, remote, { command: devServer(remote.far, port) });
    await until(async () => (await remote.far.screen(session.name, REMOTE)).includes("ready"));
    await window.sweep(remote.machine);
    expect([await get(port), await listed()]).toEqual([null, []]);

    const both = await Promise.all([forward(), forward()]);
    expect(both).toMatchObject(Array(2).fill({ ok: true, localPort: port, session, warnings: [] }));
    expect([await get(port), await get(port, "localhost")]).toEqual(["served /a?b", "served /a?b"]);
    const { stdout } = await box.run("ss", ["-Hltn", `sport = :${port}`]);
    expect(stdout.match(new RegExp(`\\S+(?=:${port})`, "g")).filter((at) => at !== "[::1]")).toEqual([
      "127.0.0.1",
    ]);
    expect((await box.moorage("forward")).stdout).toMatch(`localhost:${port}  ${session.name}  open`);

    const socket = new WebSocket(`ws://127.0.0.1:${port}`);
    await once(socket, "open");
    socket.send("hello");
    expect(String((await once(socket, "message"))[0])).toBe("hello");
    const closed = once(socket, "close");
    expect(await forward("--stop")).toEqual({ ok: true, port, localPort: port });
    await closed;
    expect([await get(port), await listed()]).toEqual([null, []]);
    expect((await forward("--stop")).reason).toBe(`Port ${port} of far is not forwarded.`);
  });

  test("comes back after a cut, keeps its link, and can be stopped while that is down", async ({ box }) => {
    const { remote, window, port, forward, listed } = await setUp(box);
    await runThere(remote, devServer(remote.far, port));
    await forward();
    // The machine has no project, so only the forward wants its link.
    remote.wire.cut();
    await until(() => remote.logins() === 2);
    await expect.poll(() => get(port)).toBe("served /a?b");

    await window.call("machine.disconnect", { machine: remote.machine });
    expect(await get(port)).toBe(null);
    expect(await listed()).toMatchObject([{ trouble: expect.stringContaining("was disconnected") }]);
    expect(remote.logins()).toBe(2);
    remote.wire.down();
    expect(await forward("--stop")).toMatchObject({ ok: true });

    remote.wire.up();
    await forward();
    await window.call("machine.disconnect", { machine: remote.machine });
    await window.call("machine.forget", { machine: remote.machine });
    expect(await listed()).toEqual([]);
  });

  test("takes another number if either loopback is taken, and reaches a server on ::1 alone", async ({
    box,
    skip,
  }) => {
    const { remote, port, forward } = await setUp(box);
    const other = createServer().listen(port, "::1");
    onTestFinished(() => void other.close());
    await once(other, "listening").catch(() => skip("it needs IPv6 on loopback"));
    await runThere(remote, devServer(remote.far, port, "::1"));
    const { localPort } = await forward();
    expect(localPort).not.toBe(port);
    expect([await get(localPort), await get(localPort, "[::1]")]).toEqual(["served /a?b", "served /a?b"]);
  });

  test("carries a greeting, and an answer that comes after the client has finished", async ({ box }) => {
    const { remote, port, forward } = await setUp(box);
    const server = `require("net").createServer({ allowHalfOpen: true }, (socket) => {
      const hash = require("crypto").createHash("sha1");
      socket.on("error", () => {}).on("data", (data) => hash.update(data));
      socket.on("end", () => socket.end(hash.digest("hex"))).write("hello ");
    }).listen(${port}, "127.0.0.1", () => console.log("ready"))`;
    await runThere(remote, [process.execPath, "-e", server]);
    await forward();
    const sent = randomBytes(4 * MB);
    const ask = () => text(connect({ port, host: "127.0.0.1", allowHalfOpen: true }).end(sent));
    expect(await Promise.all([ask(), ask(), ask()])).toEqual(
      Array(3).fill(`hello ${createHash("sha1").update(sent).digest("hex")}`),
    );
  });

  test("resets a connection that a cut or a stop has broken off", async ({ box }) => {
    const { remote, port, forward } = await setUp(box);
    const server = `require("net").createServer((socket) => socket.on("error", () => {}).write("half"))
      .listen(${port}, "127.0.0.1", () => console.log("ready"))`;
    await runThere(remote, [process.execPath, "-e", server]);
    await forward();
    for (const end of [() => remote.wire.cut(), () => forward("--stop")]) {
      const socket = connect(port, "127.0.0.1");
      await once(socket, "data");
      const ending = once(socket, "end").catch(({ code }) => code);
      await end();
      expect(await ending).toBe("ECONNRESET");
    }
  });

  test("leaves its number to a machine that shares this loopback", async ({ box }) => {
    const { far } = await startSshd(box);
    const [port] = [await freePort(), await supervise(box)];
    const { localPort } = await box.json("forward", String(port), "--host", "far");
    const [program, ...args] = devServer(far, port);
    await once(far.spawn(program, args).stdout, "data");
    expect(await get(localPort)).toBe("served /a?b");
  });

  test("says that nothing listens: a click is refused, and the command goes ahead", async ({ box }) => {
    const { remote, window, port, forward, listed } = await setUp(box);
    const silent = expect.stringContaining(`Nothing listened on its port ${port}`);
    const { machine } = await window.call("machine.find", { destination: "far" });
    const click = () => window.client.call("port.forward", { machine, port });
    // ssh's refusal races with the connection itself.
    for (let count = 0; count < 10; count++) expect(await click()).toEqual({ ok: false, reason: silent });
    expect(await listed()).toEqual([]);
    expect(await forward()).toMatchObject({ ok: true, localPort: port, warnings: [silent] });

    const server = await runThere(remote, devServer(remote.far, port));
    expect(await get(port)).toBe("served /a?b");
    expect(await listed()).toMatchObject([{ trouble: null }]);
    server.kill();
    await once(server, "exit");
    await expect.poll(click).toEqual({ ok: false, reason: silent });
    expect([await get(port), await listed()]).toMatchObject([null, [{ trouble: silent }]]);
  });

  test("obeys what sshd permits, and says what it forbids", async ({ box }) => {
    const permitted = await freePort();
    const { remote, port, forward, listed } = await setUp(box, `PermitOpen 127.0.0.1:${permitted}`);
    await Promise.all([port, permitted].map((each) => runThere(remote, devServer(remote.far, each))));
    expect((await forward()).reason).toContain(`forbids forwarding port ${port}`);
    expect(await listed()).toEqual([]);
    const { localPort } = await box.json("forward", String(permitted), "--host", "far");
    expect(await get(localPort)).toBe("served /a?b");
  });
});

test("a port on which a program listens at every address is not free, even where it could be bound", async () => {
  const port = await freePort();
  const stdout = `tcp46 0 0 *.${port} *.* LISTEN\n`;
  const listener = await listenOnLoopback(
    { run: async () => ({ status: 0, stdout, stderr: "" }) },
    port,
    () => {},
  );
  listener.close();
  expect(listener.port).not.toBe(port);
});

test("forward needs a supervisor, a machine and a real port", async ({ box }) => {
  box.program("ssh", "exit 255");
  expect((await box.json("forward", "3000", "--host", "far")).reason).toContain("needs a running supervisor");
  expect(await box.json("forward")).toEqual({ ok: true, forwards: [] });
  for (const words of [["3000"], ["--stop"], ["0", "--host", "far"], ["65536", "--host", "far"]])
    expect((await box.moorage("forward", ...words)).status, words.join(" ")).toBe(2);
});
