import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { readFileSync, statSync } from "node:fs";
import { connect as connectToPath } from "node:net";
import { join } from "node:path";
import { expect } from "vitest";
import { openProfile } from "../../src/core/store/profile.ts";
import { formatBytes } from "../../src/protocol/format.ts";
import { LIMITS } from "../../src/protocol/limits.ts";
import { connect, supervise, superviseHere } from "../support/client.ts";
import { test } from "../support/fixture.ts";
import { describeWith } from "../support/programs.ts";
import { ROOT, until } from "../support/sandbox.ts";

test("the manual states every limit", () => {
  const manual = readFileSync(join(ROOT, "docs/limits.md"), "utf8");
  const { messageBytes, fileBytes, filePieceBytes, ...counts } = LIMITS;
  const stated = [
    ...[messageBytes, fileBytes, filePieceBytes].map((bytes) => formatBytes(bytes)),
    ...Object.values(counts).map((each) => each.toLocaleString("en")),
  ];
  for (const limit of stated) expect(manual).toContain(`| ${limit} `);
});

describeWith(["tmux"], "at a limit a request works, and past it is refused:", () => {
  test("nodes, also by adoption", async ({ box }) => {
    const { core, newNode, client, sweep } = await superviseHere(box);
    const first = core.layout.node((await newNode()).id);
    const asleep = Array.from({ length: LIMITS.nodes - 2 }, (_, index) => ({
      ...first,
      id: `n${index}`,
      session: { ...first.session, name: `nt-n${index}`, run: `n${index}` },
    }));
    core.layout.saveNodes(...asleep);
    await newNode();

    const refusal = { ok: false, reason: "A profile holds at most 2000 nodes." };
    expect(await client.call("node.create", { place: { projectId: first.projectId } })).toEqual(refusal);
    await box.orphan("nt-more");
    const { ref } = (await sweep()).sessions.find(({ name }) => name === "nt-more");
    expect(await client.call("session.adopt", { session: ref })).toEqual(refusal);
    expect([core.layout.nodes().length, (await box.sessionNames()).length]).toEqual([LIMITS.nodes, 3]);
  });

  test("a title and a folder", async ({ box }) => {
    const title = "世".repeat(LIMITS.titleLength);
    expect((await box.json("new", "--title", `${title}x`)).reason).toBe(
      "The title is longer than 200 characters.",
    );
    expect((await box.json("new", "--cwd", "/x".repeat(LIMITS.folderLength))).reason).toBe(
      "The folder is longer than 1024 characters.",
    );
    expect(await box.sessionNames()).toEqual([]);

    const folder = join(box.home, `${"世".repeat(79)}/`.repeat(3));
    await box.run("mkdir", ["-p", folder]);
    await box.json(
      "new",
      "--title",
      title,
      "--cwd",
      folder,
      "--",
      "echo",
      "x".repeat(LIMITS.commandBytes - 100),
    );
    expect((await box.json("ls")).sessions).toMatchObject([{ title }]);
  });

  test("a node's size", async ({ box }) => {
    const { client, newNode } = await superviseHere(box);
    const { id: nodeId, frame } = await newNode();
    const moves = [{ nodeId, frame: { ...frame, width: 20_001 } }];
    expect((await client.call("node.move", { moves })).reason).toBe("The width must be at most 20000.");
  });

  test("processes in one request, and the size of any", async ({ box }) => {
    const { client } = await supervise(box);
    const boot = randomUUID();
    const end = (count: number) =>
      client.call("process.cpu", {
        machine: "local",
        processes: Array.from({ length: count }, (_, index) => ({ boot, pid: 4e6 + index, start: 1e10 })),
      });
    expect((await end(LIMITS.processes + 1)).reason).toMatch(/processes.*40000/);
    expect((await end(LIMITS.processes * 2)).reason).toBe("A message was larger than 4.0 MB.");
    expect(await end(LIMITS.processes)).toEqual({ ok: true, usage: [] });
  });

  test("a message that never ends, which costs only its own connection", async ({ box }) => {
    const { call } = await supervise(box);
    const socket = connectToPath(openProfile(box.env).socket);
    socket.write("x".repeat(LIMITS.messageBytes + 1));
    expect(JSON.parse((await once(socket, "data"))[0])).toEqual({
      type: "refused",
      reason: "A message was larger than 4.0 MB.",
    });
    socket.destroy();
    expect(await call("machine.sweep", { machine: "local" })).toMatchObject({ sessions: [] });
  });

  test("a paste, and a terminal's size", async ({ box }) => {
    const { newNode, view, client } = await supervise(box);
    const { id, session } = await newNode({
      command: ["sh", "-c", "stty raw -echo; echo raw; exec cat >pasted"],
    });
    await until(async () => (await box.screen(session.name)).includes("raw"));
    const tooWide = client.attach(
      id,
      { cols: LIMITS.terminalCells + 1, rows: 24 },
      { output() {}, closed() {} },
    );
    expect((await tooWide.attached).reason).toBe("The number of columns must be at most 1000.");

    const other = await connect(box);
    (await other.view(id)).write("x".repeat(LIMITS.inputLength + 1));
    expect((await other.client.closed).refusal).toContain("longer than 524288 characters");

    const text = "0123456789abcdef".repeat(LIMITS.inputLength / 16);
    (await view(id)).write(text);
    const pasted = join(box.home, "pasted");
    await expect.poll(() => statSync(pasted).size, { timeout: 45_000 }).toBe(text.length);
    expect(readFileSync(pasted, "utf8") === text).toBe(true);
  });
});
