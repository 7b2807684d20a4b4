import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { claude, copilot, gemini } from "../../src/core/agents/kinds/index.ts";
import { pi } from "../../src/core/agents/kinds/pi.ts";
import { optionNamed, permissionIn, readMenu } from "../../src/core/agents/menu.ts";
import { parseScreen } from "../../src/core/agents/screen.ts";
import { endsOf, SMALL_FILE_BYTES } from "../../src/core/agents/stores.ts";
import { endingOf, lastReplyIn, openCallsIn, turnOf } from "../../src/core/agents/transcripts/entries.ts";
import { readEntries } from "../../src/core/agents/transcripts/read.ts";
import { isDraftOf, piecesOf } from "../../src/core/lifecycle/prompts/pasting.ts";
import { LocalMachine } from "../../src/core/machine/local.ts";
import { test as boxTest } from "../support/fixture.ts";

const menuOf = (...lines: string[]) => readMenu(parseScreen(lines.join("\n")));
const asks = claude.integration.asksPermission;
const OPTIONS = [" ❯ 1. Yes", "   2. Yes, and always", "   3. No, stop"];

describe("a dialog", () => {
  test.for([
    ["3", "No, stop"],
    [" 3. ", "No, stop"],
    ["NO", "No, stop"],
    ["yes", "Yes"],
    ["yes and", "Yes, and always"],
    ["n", undefined],
    ["4", undefined],
    ["-1", undefined],
    ["1 or 3", undefined],
    ["no, yes", undefined],
    ["!", undefined],
  ])("takes %j for %j", ([text, label]) => {
    expect(optionNamed(menuOf(" Do you want to proceed?", ...OPTIONS), text)?.label).toBe(label);
  });

  test("is one for permission only in its agent's own words, and with a plain yes", () => {
    const permission = (...lines: string[]) => permissionIn(menuOf(...lines), asks)?.allow.number;
    expect(permission(" Do you want to proceed?", ...OPTIONS)).toBe(1);
    expect(permission(" Do you want to use this API key?", ...OPTIONS)).toBeUndefined();
    expect(permission(" Do you want to proceed?", " ❯ 1. Yes, and always", "   2. No")).toBeUndefined();
    expect(permission(" Do you want to proceed?", "─".repeat(40), " Trust it?", ...OPTIONS)).toBeUndefined();
  });

  test("is not misread for options that its command spells out", () => {
    const { options } = menuOf(" ❯ 1. No", "   2. Yes", " Do you want to proceed?", "   1. Yes", " ❯ 2. No");
    expect(options).toEqual([
      { label: "Yes", number: 1, isSelected: false },
      { label: "No", number: 2, isSelected: true },
    ]);
  });
});

describe("a paste", () => {
  test("in pieces is the whole text, with none too long", () => {
    const text = fc
      .array(fc.constantFrom("a", " ", "\n", "é", "🙂"), { minLength: 1 })
      .map((all) => `${all.join("")}a`);
    fc.assert(
      fc.property(text, (whole) => {
        const pieces = piecesOf(whole, { ...copilot.integration, longestPaste: 6 });
        return (
          pieces.join("") === whole &&
          pieces.every((piece) => Buffer.byteLength(piece) <= 6 && piece.isWellFormed())
        );
      }),
      { seed: 1 },
    );
  });

  test("starts no shell and leaves no list of completions open", () => {
    expect(["![a](b)", "ask @me", "plain"].map((text) => piecesOf(text, claude.integration))).toEqual([
      ["\\![a](b)"],
      ["ask @me "],
      ["plain"],
    ]);
    expect(piecesOf("!ls", gemini.integration)).toEqual(["!ls"]);
  });

  test.for([
    ["❯ fix the\n  tests", true],
    ["  the tests", true],
    ["❯ [Pasted text #1 +9 lines]", true],
    ["❯ fix the tests x", false],
    ["❯ x fix the tests", false],
    ["❯ mine [Pasted text #1]", false],
    ["❯ [Pasted text #1]x", false],
    ["❯ fix the", false],
    ["❯ fix the tests /*", false],
    ["❯ [Pasted text #1] /*", false],
  ])("shown as %j is ours: %s", ([draft, isOurs]) => {
    expect(isDraftOf(draft, "fix the tests")).toBe(isOurs);
  });
});

describe("a transcript", () => {
  const turn = (at: number, text: string, reply: string) => [
    { at, kind: "prompt", text },
    { at, kind: "reply", text: "First a look." },
    { at, kind: "call", id: `${at}`, subject: "ls" },
    { at, kind: "result", id: `${at}`, isDenied: false },
    { at, kind: "reply", text: reply },
    { at, kind: "end" },
  ];

  test("gives a prompt its own turn, and never an earlier one of the same words", () => {
    const entries = [
      ...turn(1, "go on", "one"),
      ...turn(2, "<a>go  on</a>", "two"),
      ...turn(3, "more", "three"),
    ];
    expect([1, 2].map((after) => lastReplyIn(turnOf(entries, "go\ton", after) ?? []))).toEqual(["two", null]);
    expect(turnOf(entries, "more of it", 0)).toBe(null);
    expect([
      endingOf(entries),
      endingOf(entries.slice(0, -2)),
      openCallsIn(entries.slice(0, -3)),
    ]).toMatchObject(["end", null, [{ id: "3" }]]);
  });

  boxTest("is read past megabytes of tool output, a torn line and a subagent", async ({ box }) => {
    const timestamp = new Date(5);
    const said = (text: string, isSidechain = false) => ({
      ...{
        isSidechain,
        message: { role: "assistant", content: [{ type: "text", text }], stop_reason: "end_turn" },
      },
      ...{ type: "assistant", timestamp },
    });
    const lines = [
      { type: "user", message: { role: "user", content: "the task" }, timestamp },
      ...Array(20).fill({ type: "attachment", text: "x".repeat(1e6) }),
      said("line\u2028one\n2: two"),
      said("a subagent's", true),
    ];
    const path = box.write(
      "it's here.jsonl",
      `${lines.map((line) => JSON.stringify(line)).join("\n")}\n{"type":"assistant","mess`,
    );
    const entries = await readEntries(new LocalMachine(box.env), [path], claude.integration.record.format);
    expect(lastReplyIn(turnOf(entries, "the task", 0))).toBe("line\u2028one\n2: two");
  });

  boxTest("reads the same whether it is small or large", async ({ box }) => {
    const [machine, { format }] = [new LocalMachine(box.env), pi.integration.record];
    const said = (role: string, text: string) =>
      JSON.stringify({ timestamp: new Date(5), message: { role, content: [{ type: "text", text }] } });
    const turns = ["one", "é\u2028#"].flatMap((text) => [
      said("user", text),
      said("assistant", `to ${text}`),
    ]);
    const paths = [0, SMALL_FILE_BYTES].map((bytes) =>
      box.write(
        `${bytes}.jsonl`,
        ['{"id":1}', `{"other":"${"x".repeat(bytes)}"}`, ...turns, '{"torn'].join("\n"),
      ),
    );
    const [small, large] = await Promise.all(paths.map((path) => readEntries(machine, [path], format)));
    expect(lastReplyIn(small)).toBe("to é\u2028#");
    expect(large).toEqual(small);

    const ends = ['{"id":1}', turns[2], turns[3]];
    const all = [paths[0], `${box.home}/gone`, box.write("empty", ""), paths[1]];
    expect(await endsOf(machine, all, [format.lines.prompts, format.lines.others])).toEqual([
      ends,
      ["", "", ""],
      ["", "", ""],
      ends,
    ]);
    expect(await readEntries(machine, [all[2]], format)).toEqual([]);
  });
});
