import { expect, test as plainTest } from "vitest";
import { withoutControlStrings } from "../../src/cli/control-strings.ts";
import { Distrust } from "../../src/core/supervisor/relay/distrust.ts";
import { Client } from "../../src/protocol/client.ts";
import { node, workspace } from "../e2e/samples.ts";
import { supervise } from "../support/client.ts";
import { test } from "../support/fixture.ts";
import { describeWith } from "../support/programs.ts";
import { relayChannel } from "../support/relay.ts";
import { startSshd } from "../support/sshd.ts";

const WELCOME = { type: "welcome", access: "full" };

function welcomed(...asked: object[]) {
  const distrust = new Distrust();
  for (const message of asked) distrust.letsOut(JSON.stringify(message));
  const check = (message: object) => distrust.check(JSON.stringify(message));
  check(WELCOME);
  return check;
}

const sweep = { type: "call", id: 1, name: "machine.sweep", input: { machine: "local" } };
const attach = {
  type: "call",
  id: 1,
  name: "window.attach",
  input: { stream: 7, nodeId: "a", cols: 80, rows: 24 },
};
const subscribe = (topic: string) => ({ type: "subscribe", topic });
const state = (topic: string, state: unknown) => ({ type: "state", topic, state });
const question = { id: "a", machine: "this computer", kind: "secret", prompt: "Password:" };

plainTest.for([
  ["a login question", [subscribe("questions")], state("questions", [question]), /not asked for/],
  ["a topic that was not asked for", [], state("notices", []), /not asked for/],
  ["a malformed state", [subscribe("sessions")], state("sessions", [{ name: 1 }]), /sessions is malformed/],
  ["rows of a list that it never sent", [subscribe("sessions")], state("sessions", [[0, 5]]), /malformed/],
  [
    "settings that are none",
    [subscribe("settings")],
    state("settings", { path: "", values: 1, broken: null, warnings: [], overridden: {} }),
    /malformed/,
  ],
  ["a reply to nothing", [], { type: "reply", id: 1, reply: { ok: true } }, /not asked/],
  ["malformed progress", [sweep], { type: "progress", id: 1, part: {} }, /malformed/],
  [
    "a terminal of any size",
    [attach],
    { type: "sized", stream: 7, size: { cols: 1e6, rows: 1e6 } },
    /malformed/,
  ],
  ["a second welcome", [], WELCOME, /out of order/],
  ["a request", [], { type: "call", id: 1, name: "file.read", input: {} }, /malformed/],
])("a host is left for %s", ([_what, asked, message, why]) => {
  expect(() => welcomed(...asked)(message)).toThrow(why);
});

plainTest("a host cannot move the keyboard, and a malformed success is a failure", () => {
  const check = welcomed(sweep);
  expect(check({ type: "focus", nodeId: "a" })).toBe(null);
  expect(JSON.parse(check({ type: "reply", id: 1, reply: { ok: true, sessions: 3 } })).reply).toEqual({
    ok: false,
    reason: expect.stringMatching(/malformed.*not known/),
  });
});

plainTest("a host cannot make anything grow without bound", () => {
  const repeat = (send: (round: number) => unknown) => () =>
    Array.from({ length: 100 }, (_, round) => send(round));
  const [rows, terminal, unread] = [welcomed(subscribe("workspace")), welcomed(attach), welcomed()];
  rows(state("workspace", workspace([node("a", { isUnstarted: false })])));
  const doubling = state("workspace", workspace(Array(200).fill([0, 1e9])));
  expect(repeat(() => rows(doubling))).toThrow(/repeats its rows/);
  for (const added of [
    [node("a", { isUnstarted: false, title: "x".repeat(1024 * 1024) })],
    Array(100).fill(node("a", { isUnstarted: false })),
  ]) {
    const hoard = welcomed(subscribe("workspace"));
    hoard(state("workspace", workspace([])));
    expect(repeat(() => hoard(state("workspace", workspace([[0, 1e9], ...added]))))).toThrow(
      /past the limit/,
    );
  }
  const output = { type: "output", stream: 7, data: "x".repeat(1024 * 1024) };
  expect(repeat(() => terminal(output))).toThrow(/floods a terminal/);
  expect(repeat(() => unread(output))).toThrow(/faster than this can read/);
});

plainTest.for([
  ["a\x1b]52;c;eA==\x07b", "ab"],
  ["a\x1b]1337;File=x\x1b\\b\x1b[1mc", "ab\x1b[1mc"],
  ["\x1bPtmux;\x1b\x1b]52;c;eA==\x07\x1b\\a", "a"],
  ["\x9d52;c;eA==\x9c", "52;c;eA=="],
  ["\x1b\x00]52;c;eA==", "]52;c;eA=="],
  ["\x1b(Bé\x1b[?1049h世界\r\n", "\x1b(Bé\x1b[?1049h世界\r\n"],
])("a terminal is left only the drawing of %j, however it is cut", ([output, kept]) => {
  for (let cut = 0; cut <= output.length; cut++) {
    const filter = withoutControlStrings();
    expect(filter(output.slice(0, cut)) + filter(output.slice(cut))).toBe(kept);
  }
});

describeWith(["sshd"], "a host that is no Moorage", () => {
  test("is left with the reason, and raises no question", async ({ box }) => {
    const { far } = await startSshd(box);
    const home = await supervise(box);
    const questions = [];
    home.client.subscribe("questions", (all) => questions.push(...all));
    async function refusalAfter(script: string) {
      far.program(
        "moorage",
        `echo '<moorage-relay>'; read hello; echo '${JSON.stringify(WELCOME)}'; ${script}; cat >/dev/null`,
      );
      const client = new Client(await relayChannel(box, "far"), "window");
      client.subscribe("questions", (all) => questions.push(...all));
      return (await client.closed).refusal;
    }
    expect(await refusalAfter(`echo '${JSON.stringify(state("questions", [question]))}'`)).toMatch(
      /^far sent .*questions/,
    );
    expect(await refusalAfter("echo 'Password:'")).toMatch(/^far sent .*not JSON/);
    expect(await refusalAfter("yes | tr -d '\\n'")).toMatch(/^far sent .*larger than 32/);
    const pose = {
      type: "refused",
      reason: "The running supervisor (pid 1) is version 0. The supervisor is older",
    };
    expect(await refusalAfter(`echo '${JSON.stringify(pose)}'`)).toBe(`far: ${pose.reason}`);
    expect(questions).toEqual([]);
  });
});
