import fc from "fast-check";
import { expect } from "vitest";
import { quote } from "../../../src/core/support/programs.ts";
import { onlyIfAlive, tmuxArgv } from "../../../src/core/tmux/command.ts";
import { LIST_PANES, parseListing } from "../../../src/core/tmux/listing.ts";
import { identityText } from "../../../src/core/tmux/session-key.ts";
import { parseStamp, stampCommands } from "../../../src/core/tmux/stamp.ts";
import { parseVersion } from "../../../src/core/tmux/version.ts";
import { test } from "../../support/fixture.ts";
import { describeWith } from "../../support/programs.ts";
import type { Sandbox } from "../../support/sandbox.ts";
import { anyText, damaged, expectSound, runs } from "./fuzz.ts";

const SOCKET = "node-terminal";

function run(box: Sandbox, commands: string[][]) {
  const [program, ...args] = tmuxArgv(SOCKET, commands);
  return box.run(program, args);
}
const list = async (box: Sandbox) => parseListing(SOCKET, await run(box, LIST_PANES));

test("a damaged version is refused or read soundly", () =>
  expectSound(parseVersion, "tmux 3.3a\n", "tmux next-3.6\n"));

test("any title comes back from a stamp", () => {
  fc.assert(
    fc.property(anyText, (title) => {
      const stamp = { run: "r1", profile: "p1", title };
      const values = stampCommands("$1:", stamp).map((command) => command.at(-1));
      expect(parseStamp(values.join(":"))).toEqual(stamp);
    }),
    runs(500),
  );
});

test("a shell reads quoted words as they were", async ({ box }) => {
  const words = fc.sample(anyText, runs(2000));
  const { stdout } = await box.run("sh", ["-s"], { input: `printf '%s\\0' ${quote(...words)}` });
  expect(stdout.split("\0").slice(0, -1)).toEqual(words);
});

describeWith(["tmux"], "tmux", () => {
  test("a damaged listing is refused or read soundly, and never as no sessions", async ({ box }) => {
    await box.orphan("nt-a");
    const { stdout: sample } = await run(box, LIST_PANES);
    expectSound((stdout) => {
      const listing = parseListing(SOCKET, { status: 0, stdout, stderr: "" });
      expect(listing.sessions).not.toEqual([]);
      return listing;
    }, sample);
  });

  test("no complaint but the two known ones means that there are no sessions", () => {
    const complaints = damaged(
      "error connecting to /tmp/s (Permission denied)\n",
      "tmux: error while loading shared libraries: libevent.so: No such file or directory\n",
    );
    fc.assert(
      fc.property(complaints, fc.constantFrom(0, 1, 127, 255), (stderr, status) => {
        expect(() => parseListing(SOCKET, { status, stdout: "", stderr })).toThrow();
      }),
      runs(500),
    );
  });

  test("reads any text as it was, directly and within a condition", async ({ box }) => {
    await box.orphan("nt-a");
    const [session] = (await list(box)).sessions;
    await fc.assert(
      fc.asyncProperty(anyText, async (text) => {
        const set = (name: string) => ["set-buffer", "-b", name, `x${text}`];
        const show = (name: string) => ["save-buffer", "-b", name, "-"];
        await run(box, [set("direct"), onlyIfAlive(session, [set("within")])]);
        for (const name of ["direct", "within"])
          expect((await run(box, [show(name)])).stdout).toBe(`x${text}`);
      }),
      runs(80),
    );
  });

  test("no title or name spoils the listing", async ({ box }) => {
    await box.orphan("nt-a");
    await box.orphan("nt-b");
    const identities = async () => (await list(box)).sessions.map(identityText).sort();
    const before = await identities();
    await fc.assert(
      fc.asyncProperty(anyText, async (text) => {
        await run(box, [
          ["select-pane", "-t", "$0:", "-T", `x${text.replaceAll("#", "##")}`],
          ["rename-session", "-t", "$0:", `nt-a${text.replaceAll("#", "##")}`],
        ]);
        expect(await identities()).toEqual(before);
      }),
      runs(80),
    );
  });
});
