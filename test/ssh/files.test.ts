import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { expect } from "vitest";
import { nameForCopy } from "../../src/core/machine/node-files.ts";
import { LIMITS } from "../../src/protocol/limits.ts";
import { superviseHere } from "../support/client.ts";
import { test } from "../support/fixture.ts";
import { describeWith } from "../support/programs.ts";
import { MB, until } from "../support/sandbox.ts";
import { newRemoteNode, startSshd } from "../support/sshd.ts";

const DAY = 24 * 3_600_000;

async function withNode(box) {
  const remote = await startSshd(box);
  const window = await superviseHere(box);
  const node = await newRemoteNode(window, remote);
  const folder = join(remote.far.home, ".local/state/moorage-private/files");
  const to = { machine: remote.machine, nodeId: node.id };
  return {
    ...{ ...remote, window, node, to },
    send: (from: string, more = {}, following = {}) =>
      window.client.call(
        "file.send",
        {
          id: randomBytes(4).toString("hex"),
          ...to,
          name: basename(from),
          size: statSync(from).size,
          from,
          ...more,
        },
        following,
      ),
    kept: (nodeId = node.id) => (existsSync(join(folder, nodeId)) ? readdirSync(join(folder, nodeId)) : []),
  };
}

test.for([
  ["Screenshot 2027-01-02 at 9.41.png", "Screenshot 2027-01-02 at 9.41.png"],
  ["../it's\n$(a).txt", ".._it_s_$(a).txt"],
  ["..", "file"],
  ["", "file"],
  [".env", ".env"],
  [`${"😀".repeat(99)}.png`, `${"😀".repeat(50)}.png`],
])("a copy of %j is named %j", ([name, copy]) => {
  expect(nameForCopy(name)).toBe(copy);
});

describeWith(["tmux", "sshd"], "a file that is sent", () => {
  test("arrives whole, in private, beside its namesake, and can be read back", async ({ box }) => {
    const { far, window, machine, send, logins } = await withNode(box);
    far.write(
      "home/.bashrc",
      "echo Welcome; echo warning >&2\ncase $BASH_EXECUTION_STRING in *output=*) while echo late; do sleep 0.01; done & esac\n",
    );
    const name = "-n $(touch expanded) é世界.bin";
    const contents = [randomBytes(3 * MB), Buffer.alloc(0)];
    const paths = [];
    for (const content of contents) paths.push((await send(box.write(name, content))).path);
    expect(paths.map((path, index) => [basename(path), readFileSync(path).equals(contents[index])])).toEqual([
      [name, true],
      [name, true],
    ]);
    expect([paths[0], dirname(paths[0])].map((path) => statSync(path).mode & 0o777)).toEqual([0o600, 0o700]);

    const read = (path: string) =>
      window.client.call("file.read", { machine, path, offset: MB + 1, length: MB });
    const piece = await read(paths[0]);
    expect([piece.size, piece.base64 === contents[0].toString("base64", MB + 1, 2 * MB + 1)]).toEqual([
      3 * MB,
      true,
    ]);
    expect((await read("~/")).reason).toContain("is not a file");
    expect(logins()).toBe(1);
  });

  test("never shows half written, and leaves nothing if it is cancelled, cut or changed", async ({ box }) => {
    const { wire, window, node, send, kept } = await withNode(box);
    const [large, view] = [box.write("large", randomBytes(20 * MB)), await window.view(node.id)];
    wire.bytesPerSecond = 125_000;
    const stop = new AbortController();
    const endings = [
      [() => stop.abort(), stop.signal, "It was cancelled."],
      [() => wire.cut(), undefined, "The connection to far was lost."],
    ];
    for (const [end, signal, reason] of endings) {
      let sentBytes = 0;
      const sent = send(large, {}, { signal, onProgress: (part) => (sentBytes = part.sentBytes) });
      await until(() => sentBytes > 100_000);
      view.output = "";
      view.write("echo $((6 * 7))\r");
      await until(() => view.output.includes("42"));
      expect([kept(), sentBytes < 5 * MB]).toEqual([[expect.stringMatching(/\.part$/)], true]);
      end();
      expect(await sent).toEqual({ ok: false, reason });
      await expect.poll(() => kept()).toEqual([]);
    }
    wire.bytesPerSecond = 0;
    expect((await send(box.write("grown", "123"), { size: 2 })).reason).toContain("It changed");
    expect(kept()).toEqual([]);
  });

  test("is refused with the cause", async ({ box }) => {
    const { far, send } = await withNode(box);
    const file = box.write("file", randomBytes(5 * MB));
    expect((await send(file, { size: LIMITS.fileBytes + MB * 100 })).reason).toMatch(
      /the limit is 1(\.0+)? GB/,
    );
    expect((await send(box.home)).reason).toContain("not a folder");
    mkdirSync(join(far.home, ".local/state/moorage-private"), { recursive: true });
    far.write("home/.local/state/moorage-private/files", "");
    expect((await send(file)).reason).toContain("Not a directory");
  });

  test("goes with its node, and one for a task that never began goes after a week", async ({ box }) => {
    const { window, node, machine, send, kept } = await withNode(box);
    const file = box.write("file", "text");
    const tend = () => window.core.keepsakes.dropUnused(window.core.machines.get(machine).machine);
    await Promise.all([send(file), send(file, { nodeId: "unborn" })]);
    await window.call("session.sleep", { session: node.session, force: true });
    await tend();
    expect([kept().length, kept("unborn").length]).toEqual([1, 1]);

    await window.call("session.end", { session: node.session });
    window.clock.time += DAY;
    await tend();
    expect([kept().length, kept("unborn").length]).toEqual([0, 1]);
    window.clock.time += 7 * DAY;
    await tend();
    expect(kept("unborn")).toEqual([]);
  });
});
