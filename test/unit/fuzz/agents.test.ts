import fc from "fast-check";
import { expect } from "vitest";
import { displayCommand } from "../../../src/core/accounting/mask.ts";
import { programOf } from "../../../src/core/accounting/programs.ts";
import { flagValue, repeatable } from "../../../src/core/agents/flags.ts";
import { claude } from "../../../src/core/agents/kinds/claude.ts";
import { codex } from "../../../src/core/agents/kinds/codex.ts";
import { gemini } from "../../../src/core/agents/kinds/gemini.ts";
import { opencode } from "../../../src/core/agents/kinds/opencode.ts";
import { qwen } from "../../../src/core/agents/kinds/qwen.ts";
import { recognise } from "../../../src/core/agents/recognise.ts";
import { LocalMachine } from "../../../src/core/machine/local.ts";
import { readNodetermIndex } from "../../../src/core/sessions/nodeterm.ts";
import { Turn } from "../../../src/protocol/agents.ts";
import { test } from "../../support/fixture.ts";
import { anyText, damaged, runs } from "./fuzz.ts";

const AGENTS = [claude, codex, gemini, opencode, qwen];
const idOf = (index: number) => `0a1b2c3d-0000-4000-8000-${String(index).padStart(12, "0")}`;
const anyWord = fc.oneof(anyText, fc.constantFrom("constructor", "__proto__", "toString"));

test("whatever an agent reports, the reading is a turn and at most a phrase", () => {
  const statusFile = fc.oneof(
    damaged(JSON.stringify({ sessionId: idOf(1), status: "busy", startedAt: 5 })),
    anyWord.map((status) => JSON.stringify({ sessionId: idOf(1), status })),
  );
  const title = damaged("⠋ task | shop", "[ ! ] Action Required", "◇  Ready");
  const report = fc.record({ turn: anyWord, pending: anyWord, count: anyWord });
  const process = { folder: "/work/shop", args: [], row: { startedAt: 0 }, family: [] };
  fc.assert(
    fc.property(fc.constantFrom(...AGENTS), fc.record({ statusFile, title, report }), (agent, evidence) => {
      const { turn, pending } = agent.integration.read({ ...evidence, process });
      expect(Turn.options).toContain(turn);
      expect(pending ?? "").toBeTypeOf("string");
    }),
    runs(2000),
  );
});

test("a prompt is never kept among the flags, and keeping them again changes nothing", () => {
  const { grammar } = claude.integration;
  const anyFlag = fc.oneof(
    anyText.map((value) => ["--model", `x${value}`]),
    anyText.map((value) => [`--effort=${value}`]),
    anyWord.map((name) => [`--unlisted${name}`]),
    fc.constantFrom(["--verbose"], ["PROMPT"], ["-p", "PROMPT"], ["constructor", "PROMPT"]),
  );
  fc.assert(
    fc.property(fc.array(anyFlag), (groups) => {
      const kept = repeatable([...groups.flat(), "--", "--model", "PROMPT"], grammar);
      expect(kept).not.toContain("PROMPT");
      expect(repeatable(kept, grammar)).toEqual(kept);
    }),
    runs(500),
  );
});

test("a flag's value is the same in both spellings", () => {
  fc.assert(
    fc.property(anyText, (text) => {
      const value = `x${text}`;
      for (const args of [["--resume", value], [`--resume=${value}`]])
        expect(flagValue(["-y", ...args], gemini.integration.grammar, "--resume")).toBe(value);
    }),
    runs(500),
  );
});

test("arguments make no agent of another program, and hide none", () => {
  const words = fc.array(fc.oneof(anyText, fc.constantFrom("claude", "/bin/codex", "node")), {
    minLength: 1,
  });
  fc.assert(
    fc.property(words, (args) => {
      expect(recognise(AGENTS, { name: "vim", argv: ["vim", ...args] })).toBeNull();
      expect(programOf({ name: "vim", argv: ["vim", ...args] })).toBe("vim");
      const launcher = ["node", "/bin/claude"];
      expect(recognise(AGENTS, { name: "node", argv: [...launcher, ...args] })).toEqual({
        agent: claude,
        launcher,
        args,
      });
    }),
    runs(500),
  );
});

test("a secret is masked whatever stands around it", () => {
  const secret = fc.constantFrom(
    ["--token", "hunter2"],
    ["--api-key=hunter2"],
    ["DB_PASSWORD=hunter2"],
    ["https://me:hunter2@host/"],
    ["Authorization: Bearer hunter2"],
    ["-H", "Authorization: token hunter2"],
    ['{"headers":{"authorization":"hunter2"}}'],
    ['{"args":["--api-key", "hunter2"]}'],
    [JSON.stringify(JSON.stringify(["--token", "hunter2"]))],
  );
  fc.assert(
    fc.property(fc.array(anyText), secret, fc.array(anyText), (before, words, after) => {
      const shown = displayCommand({ name: "tool", argv: ["tool", ...before, ...words, ...after] });
      expect(shown).not.toContain("hunter2");
      expect(shown.length).toBeLessThanOrEqual(1001);
    }),
    runs(1000),
  );
});

test("a transcript gives its folder whole, and the start of its prompt", async ({ box }) => {
  const machine = new LocalMachine(box.env);
  box.onDispose(() => machine.dispose());
  const prompt = anyText.filter((text) => /^[^<#]/.test(text));
  const written = fc.sample(fc.tuple(anyText, prompt), runs(200)).map(([name, content], index) => {
    const record = { message: { role: "user", content }, cwd: `/work/${name}` };
    box.write(`home/.claude/projects/-work/${idOf(index)}.jsonl`, `${JSON.stringify(record)}\n`);
    return { id: idOf(index), folder: record.cwd, content };
  });
  const found = await claude.integration.conversations(machine, {
    folder: "/work",
    home: box.home,
    variables: {},
  });
  for (const { id, folder, content } of written) {
    const conversation = found.find((each) => each.id === id);
    expect([conversation?.folder, conversation?.title?.slice(0, 30)]).toEqual([folder, content.slice(0, 30)]);
  }
});

test("a damaged index of nodeterm's gives its claim or a doubt, so that no session turns orphan", async ({
  box,
}) => {
  const projects = [{ name: "p", nodes: [{ id: "a", title: "t" }] }];
  const samples = [
    { version: 2, projects },
    { version: 3, entries: [{ id: "e", project: projects[0] }] },
  ].map((index) => JSON.stringify(index));
  await fc.assert(
    fc.asyncProperty(damaged(...samples), async (text) => {
      box.write("home/.nodeterm-server/workspace.json", text);
      const { claims, doubts } = await readNodetermIndex(box.env, false);
      expect(claims.size + doubts.length).toBeGreaterThan(0);
    }),
    runs(300),
  );
});
