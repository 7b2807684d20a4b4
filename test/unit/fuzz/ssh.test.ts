import fc from "fast-check";
import { expect } from "vitest";
import { fencedScript, parseFenced } from "../../../src/core/machine/fences.ts";
import { valuesOf } from "../../../src/core/machine/ssh/aliases.ts";
import { ProcOutput, tableOf } from "../../../src/core/machine/ssh/proc-output.ts";
import { afterMarker, remoteCommand } from "../../../src/core/machine/ssh/remote-command.ts";
import { parseRoute } from "../../../src/core/machine/ssh/route.ts";
import { quote } from "../../../src/core/support/programs.ts";
import { test } from "../../support/fixture.ts";
import { describeWith } from "../../support/programs.ts";
import { anyText, expectSound, runs } from "./fuzz.ts";

const NONCE = "5f3a9c";
const ROOT = "/.//proc/";

const TABLE = `0/self:9 boot-id
0/clock:1700000000 500.25
${[7, 9].map((pid) => `${pid}/stat:${pid} (sh) S 1 7 7 0 -1 0 0 0 0 0 7 3 0 0 20 0 1 0 4242 0 0`).join("\n")}
7/environ:MOORAGE_RUN=r1
9/environ:
7/status:VmRSS: 900 kB
7/status:RssAnon: 600 kB
9/status:VmRSS: 900 kB

==> ${ROOT}7/cmdline <==
sleep\x00600\0
==> ${ROOT}9/cmdline <==
sh\0`;

const readTable = (stdout: string) =>
  tableOf(new ProcOutput(ROOT, { status: 0, stdout, stderr: "" }), { pids: [], ttys: [] });

test("a damaged process table is refused or read soundly", () => {
  expect(readTable(TABLE)).toContainEqual(expect.objectContaining({ pid: 7, argv: ["sleep", "600"] }));
  expectSound(readTable, TABLE);
});

test("a process table that is cut short is refused, and never a shorter one", () => {
  for (let length = 0; length < TABLE.lastIndexOf("sh"); length++)
    expect(() => readTable(TABLE.slice(0, length)), TABLE.slice(0, length)).toThrow("incomplete");
});

test("a damaged route is refused or read soundly", () =>
  expectSound(
    (config) => parseRoute("box", config),
    "user me\nhostname Box.example\nport 2222\nproxyjump hop\n",
  ));

test("a comment in an SSH config names no host, and hides none", () => {
  const comment = anyText.filter((text) => /^.*$/.test(text));
  fc.assert(
    fc.property(comment, fc.constantFrom("\n", "\r\n"), (text, newline) => {
      const lines = [`# ${text}Host hidden`, `\thost = one "two words" #${text} three`, "HostName four"];
      expect(valuesOf("Host", lines.join(newline))).toEqual(["one", "two words"]);
    }),
    runs(500),
  );
});

test("fenced sections come back whole after any banner, and not at all if cut short", async ({ box }) => {
  await fc.assert(
    fc.asyncProperty(anyText, anyText, anyText, fc.nat(), async (banner, out, error, cut) => {
      const sections = { a: `printf %s ${quote(out)}; exit 3`, b: `printf %s ${quote(error)} >&2` };
      const { stdout, stderr } = await box.run("sh", ["-s"], { input: fencedScript(NONCE, sections) });
      expect(parseFenced(NONCE, ["a", "b"], banner + stdout, banner + stderr)).toEqual({
        a: { status: 3, stdout: out, stderr: "" },
        b: { status: 0, stdout: "", stderr: error },
      });
      expect(() => parseFenced(NONCE, ["a", "b"], stdout.slice(0, cut % stdout.length), stderr)).toThrow(
        "cut short",
      );
    }),
    runs(100),
  );
});

test("what follows a marker is passed on, however it is divided", () => {
  fc.assert(
    fc.property(anyText, anyText, fc.integer({ min: 1, max: 9 }), (banner, text, size) => {
      let passed = "";
      const feed = afterMarker(NONCE, (part) => {
        passed += part;
      });
      const whole = banner + NONCE + text;
      for (let at = 0; at < whole.length; at += size) feed(whole.slice(at, at + size));
      expect(passed).toBe(text);
    }),
    runs(500),
  );
});

describeWith(["zsh", "fish", "tcsh"], "a remote command", () => {
  test.for(["sh", "bash", "zsh", "fish", "tcsh"])("means the same to %s", async (shell, { box }) => {
    for (let batch = 0; batch < runs(5).numRuns; batch++) {
      const words = fc.sample(anyText, { seed: runs(1).seed + batch, numRuns: 30 });
      const command = remoteCommand(NONCE, `printf '%s\\0' ${quote(...words)}`);
      expect((await box.run(shell, ["-c", command])).stdout).toBe(`${NONCE}${words.join("\0")}\0`);
    }
  });
});
