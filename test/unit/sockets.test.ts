import { once } from "node:events";
import { connect, createServer } from "node:net";
import { expect } from "vitest";
import { withClientElsewhere } from "../../src/core/accounting/serving.ts";
import { parseSockets, socketsArgv } from "../../src/core/machine/darwin/sockets.ts";
import { hasUsedCpu, hasWritten } from "../../src/core/machine/efforts.ts";
import { test } from "../support/fixture.ts";

test("lsof, as it is run for a Mac, tells a server's ends from its client's", async ({ box }) => {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  const client = connect(port, "127.0.0.1");
  const [accepted] = await once(server, "connection");
  box.onDispose(() => [client.destroy(), accepted.destroy(), server.close()]);

  const [program, ...args] = socketsArgv([process.pid]);
  const ends = parseSockets((await box.run(program, args)).stdout).filter(({ family }) => family === "tcp");
  expect(ends.map(({ role }) => role).sort()).toEqual(["accepted", "listening", "other"]);
  expect(withClientElsewhere(ends)).toEqual([]);
  expect(withClientElsewhere(ends.filter(({ role }) => role !== "other"))).toMatchObject([
    { role: "accepted" },
  ]);
});

test("a Mac's unix client is matched with the socket that accepted it", () => {
  const file = (fd, type, address, name) => `f${fd}\nt${type}\nd${address}\nn${name}\n`;
  const server = `p10\n${file("cwd", "DIR", "0x1", "/")}${file(3, "unix", "0xa", "/tmp/s")}${file(4, "unix", "0xb", "/tmp/s")}`;
  const client = `p11\n${file(3, "unix", "0xc", "->0xb")}`;
  expect(parseSockets(server).map(({ role }) => role)).toEqual(["listening", "accepted"]);
  expect(withClientElsewhere(parseSockets(server))).toMatchObject([{ pid: 10, id: "0xb" }]);
  expect(withClientElsewhere(parseSockets(server + client))).toEqual([]);
});

const effort = (cpuMs, bytes = 0, calls = 0, isRunnable = false) => ({
  cpuMs,
  isRunnable,
  writes: { bytes, calls, hasThreads: true },
});

test("an event loop's timers and wake-ups are no work, and a build that waits for a core is", () => {
  expect(hasUsedCpu(effort(100), effort(120), 1200)).toBe(false);
  expect(hasUsedCpu(effort(100), effort(200), 1200)).toBe(true);
  expect(hasUsedCpu(effort(100, 0, 0, true), effort(110, 0, 0, true), 1200)).toBe(true);
  expect(hasWritten(effort(0), effort(0))).toBe(false);
  expect(hasWritten(effort(0), effort(0, 24, 3))).toBe(false);
  expect(hasWritten(effort(0), effort(0, 25, 3))).toBe(true);
  expect(hasWritten(effort(0), { ...effort(0), writes: null })).toBe(null);
});
