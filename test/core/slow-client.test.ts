import fc from "fast-check";
import { expect, vi } from "vitest";
import { openProfile } from "../../src/core/store/profile.ts";
import { Outbox } from "../../src/core/supervisor/outbox.ts";
import { connectToSocket, listenOnSocket } from "../../src/core/supervisor/transports/unix-socket.ts";
import { Client } from "../../src/protocol/client.ts";
import { superviseHere } from "../support/client.ts";
import { test } from "../support/fixture.ts";
import { describeWith } from "../support/programs.ts";
import { MB, until } from "../support/sandbox.ts";
import { openSocket } from "../support/web-socket.ts";

/** An outbox, and what a client at its other end makes of one topic. */
function linkedTo(topic: string) {
  const seen = { state: null, lengths: [] as number[] };
  let receive = (_: string) => {};
  const client = new Client(
    { send() {}, close() {}, listen: ({ message }) => (receive = message) },
    "window",
  );
  client.subscribe(topic, (state) => (seen.state = state));
  const send = (text: string) => {
    seen.lengths.push(text.length);
    receive(text);
  };
  return { outbox: new Outbox(send, () => {}), seen };
}

describeWith(["tmux"], "a client that has stopped reading", () => {
  test("behind a stopped serve is owed only the newest state, and gets it before its reply", async ({
    box,
  }) => {
    const window = await superviseHere(box);
    const { projectId } = await window.newNode();
    const { child, link } = await box.serve();
    const socket = await openSocket(link);
    let received = 0;
    const page = new Client(
      {
        send: (text) => socket.send(text),
        close: () => socket.close(),
        listen: ({ message }) =>
          socket.on("message", (data) => {
            received += data.length;
            message(String(data));
          }),
      },
      "window",
    );
    let size = 0;
    page.subscribe("settings", ({ values }) => {
      size = values["terminal.fontSize"];
    });
    await until(() => size);

    // Each state is then 100 kB, since a warning names the key.
    box.write("profile/settings.json", JSON.stringify({ ["x".repeat(100_000)]: 1 }));
    child.kill("SIGSTOP");
    for (let count = 0; count < 60; count++) {
      window.core.settings.set("terminal.fontSize", 10 + (count % 9));
      await window.call("machine.list");
    }
    window.core.settings.set("terminal.fontSize", 23);
    child.kill("SIGCONT");
    expect((await page.call("project.update", { projectId, name: "after" })).ok).toBe(true);
    expect(size).toBe(23);
    expect(received).toBeLessThan(2 * MB);
  });
});

test("a client that asks and never reads is cut off", () => {
  const [send, overflow] = [vi.fn(), vi.fn()];
  const outbox = new Outbox(send, overflow);
  const reply = "x".repeat(MB);
  let count = 0;
  while (overflow.mock.calls.length === 0 && count++ < 1000) outbox.add(reply);
  expect(count).toBeLessThan(70);
  expect(send).toHaveBeenCalledTimes(2);
});

test("a client has the list that was published last, however many it missed", () => {
  const row = fc.record({ ref: fc.record({ run: fc.constantFrom(..."abcdef") }), queued: fc.nat(1) });
  const step = fc.record({ rows: fc.array(row, { maxLength: 8 }), isRead: fc.boolean() });
  fc.assert(
    fc.property(fc.array(step, { minLength: 1 }), (steps) => {
      const { outbox, seen } = linkedTo("sessions");
      for (const { rows, isRead } of steps) {
        outbox.wasRead(Number.POSITIVE_INFINITY);
        if (!isRead) outbox.add(JSON.stringify({ type: "focus", nodeId: "x".repeat(MB + 1) }));
        outbox.addState("sessions", rows);
        outbox.addState("sessions", rows.toReversed());
      }
      outbox.wasRead(Number.POSITIVE_INFINITY);
      expect(seen.state).toEqual(steps.at(-1).rows.toReversed());
    }),
    { seed: 1, numRuns: 30 },
  );
});

test("a change to one of 2,000 nodes sends that one, and no change sends nothing", () => {
  const { outbox, seen } = linkedTo("workspace");
  const nodes = (title: string) =>
    Array.from({ length: 2000 }, (_, n) => ({ id: `${n}`, title: n === 700 ? title : "Another" }));
  for (const title of ["Before", "After", "After"]) outbox.addState("workspace", { nodes: nodes(title) });
  expect(seen.state).toEqual({ nodes: nodes("After") });
  expect(seen.lengths.map((length) => length < 200)).toEqual([false, true]);
});

test("a socket whose other end reads nothing is closed, whoever writes to it", async ({ box }) => {
  const { socket: path } = openProfile(box.env);
  const server = await listenOnSocket(path, () => {});
  box.onDispose(() => server.close());
  const channel = await connectToSocket(path);
  const close = vi.fn();
  channel.listen({ message() {}, close });
  // The other end is in this process, and gets no turn meanwhile.
  for (let count = 0; count < 70; count++) channel.send("x".repeat(MB));
  await expect.poll(() => close).toHaveBeenCalled();
});
