import { readFileSync, utimesSync } from "node:fs";
import { expect } from "vitest";
import type { Agent } from "../../src/core/agents/agent.ts";
import { repeatable, whyNotRepeatable } from "../../src/core/agents/flags.ts";
import { claude } from "../../src/core/agents/kinds/claude.ts";
import { codex } from "../../src/core/agents/kinds/codex.ts";
import { copilot } from "../../src/core/agents/kinds/copilot.ts";
import { gemini } from "../../src/core/agents/kinds/gemini.ts";
import { opencode } from "../../src/core/agents/kinds/opencode.ts";
import { pi } from "../../src/core/agents/kinds/pi.ts";
import { qwen } from "../../src/core/agents/kinds/qwen.ts";
import { linkByPane } from "../../src/core/agents/linking.ts";
import { RunningAgent } from "../../src/core/agents/running-agent.ts";
import { parseScreen } from "../../src/core/agents/screen.ts";
import { findFiles, scanStore } from "../../src/core/agents/stores.ts";
import { LocalMachine } from "../../src/core/machine/local.ts";
import { test } from "../support/fixture.ts";
import type { Sandbox } from "../support/sandbox.ts";

const ID = "0a1b2c3d-0000-4000-8000-000000000001";

function inHome(box: Sandbox) {
  const machine = new LocalMachine(box.env);
  box.onDispose(() => machine.dispose());
  return { machine, place: { folder: box.home, home: box.home, variables: {} } };
}

function writeGeminiChat(box: Sandbox, name: string, prompt: string, id: string | null = ID): string {
  box.write("home/.gemini/tmp/home/.project_root", box.home);
  const records = [
    ...(id ? [{ sessionId: id }] : []),
    { type: "user", content: [{ text: "<session_context>" }] },
    { type: "user", content: [{ text: prompt }] },
    { type: "gemini", content: "Done." },
  ];
  const text = records.map((record) => `${JSON.stringify(record)}\n`).join("");
  return box.write(`home/.gemini/tmp/home/chats/session-${name}.jsonl`, text);
}

test("OpenCode's conversations come from its database, and without one it is not run", async ({ box }) => {
  const { machine, place } = inHome(box);
  const stored = [{ id: "ses_1", title: "Tidy up", folder: box.home, updatedAt: 5 }];
  box.program("opencode", `echo "$1" >>~/calls; echo '${JSON.stringify(stored)}'`);
  expect(await opencode.integration.conversations(machine, place)).toEqual([]);
  box.write("home/.local/share/opencode/opencode.db", "");
  expect(await opencode.integration.conversations(machine, place)).toEqual(stored);
  expect(readFileSync(`${box.home}/calls`, "utf8")).toBe("db\n");
});

test("a pane adds to the user's own variables, and never replaces them", async ({ box }) => {
  const seen = async (agent: Agent, name: string, own?: string) => {
    const script = `${agent.integration.paneSetup("/it's a kit")}; printenv ${name}`;
    return (await box.run("sh", ["-c", script], { env: own ? { [name]: own } : {} })).stdout;
  };
  expect(await seen(claude, "CLAUDE_CODE_PLUGIN_DIRS")).toBe("/it's a kit/claude\n");
  expect(await seen(claude, "CLAUDE_CODE_PLUGIN_DIRS", "/my own")).toBe("/my own:/it's a kit/claude\n");
  expect(await seen(opencode, "OPENCODE_TUI_CONFIG")).toBe("/it's a kit/opencode/tui.json\n");
  expect(await seen(opencode, "OPENCODE_TUI_CONFIG", "/mine")).toBe("/mine\n");
  expect(await seen(codex, "CODEX_EXEC_SERVER_URL")).toBe("\n");
  expect(await seen(codex, "CODEX_EXEC_SERVER_URL", "mine")).toBe("mine\n");
});

const words = (line: string) => line.split(" ").filter(Boolean);

test.for([
  // What it was started with, its last mode, and what brings it back.
  [claude, "-c --permission-mode acceptEdits hello", "plan", "--resume ID --permission-mode plan"],
  [
    claude,
    "--dangerously-skip-permissions",
    "bypassPermissions",
    "--resume ID --dangerously-skip-permissions",
  ],
  [
    claude,
    "--dangerously-skip-permissions",
    "default",
    "--resume ID --permission-mode default --allow-dangerously-skip-permissions",
  ],
  [claude, "-cd -r other --fork-session -w tree --session-id=x -- --verbose", null, "--resume ID -d"],
  [
    gemini,
    "-ymfast -i hello --sandbox false",
    "default",
    "--resume ID --approval-mode default -mfast --sandbox false",
  ],
  [
    qwen,
    "--no-yolo --approval-mode=yolo --exclude-tools a b -c",
    "plan",
    "--resume ID --approval-mode plan --no-yolo --exclude-tools a b",
  ],
  [opencode, "shop --auto --prompt hello -s old", "plan", "-s ID --agent plan shop"],
  [copilot, "--yolo --plan --deny-tool a b -i hello", "interactive manual", "--resume=ID --deny-tool a b"],
  [pi, "-nt -xt bash @file hello -c", null, "--session ID -nt -xt bash"],
  [
    codex,
    "resume --last --yolo -i a.png",
    "-s read-only -a on-request",
    'resume ID -s read-only -a on-request -c tui.terminal_title=["activity","thread-id"]',
  ],
] as const)("resuming %# (%j)", ([{ integration }, line, mode, expected]) => {
  const args = repeatable(words(line), integration.grammar);
  expect(whyNotRepeatable(words(line), integration.grammar, "It")).toBeNull();
  expect(integration.resume(args, { conversation: "ID", paths: [], mode, movedTo: null })).toEqual(
    words(expected),
  );
});

const RULE = "─".repeat(40);
const boxed = (inside: string, below: string, above = "") =>
  `${above}\n${RULE}\n${inside}\n${RULE}\n${below}\n`;
const SHADE = "\x1b[48;2;40;40;50m";
const banded = (mark: string, inside: string, below: string) =>
  `${SHADE}\n${mark}\x1b[0m\x1b[39m${SHADE} ${inside}\x1b[0m${SHADE}\n\n\x1b[49m  ${below}\n`;
const halfBlocked = (inside: string, below: string) => `╻▄▄▄▄▄▄\n┃ ${inside}\n╹▀▀▀▀▀▀\n ${below}\n`;
const belowTurns = (turns: string) => `${turns}\n\n┃\n┃ Build · model\n╹${"▀".repeat(40)}\n`;

test.for([
  [claude, boxed("❯ \x1b[7m \x1b[0m", "  ⏸ plan mode on"), { shows: "an empty prompt", mode: "plan" }],
  [
    claude,
    boxed('❯ \x1b[7mT\x1b[0;2m\x1b[39mry "fix lint"\x1b[0m', ""),
    { shows: "an empty prompt", mode: undefined },
  ],
  [claude, boxed("❯ \x1b[7mx\x1b[0m\x1b[39my", ""), { shows: "a draft" }],
  [claude, boxed("❯\n  second line", ""), { shows: "a draft" }],
  [claude, boxed("❯", "", "medium · draft stashed"), { shows: "a draft" }],
  [claude, boxed("❯", "", "Press enter to confirm"), { shows: "an empty prompt" }],
  [claude, " Trust this folder?\n enter to confirm · esc to cancel", { shows: "a dialog" }],
  [codex, boxed("\x1b[1m›\x1b[0m \x1b[2mAsk Codex\x1b[0m", ""), { shows: "an empty prompt" }],
  [
    codex,
    boxed("\x1b[1m›\x1b[0m \x1b[2mAsk Codex\x1b[0m", "", "• Resuming session…"),
    { shows: "its start" },
  ],
  [codex, banded("\x1b[1m›", "\x1b[2mAsk Codex", "model · ~/shop"), { shows: "an empty prompt" }],
  [codex, banded("\x1b[1m›", "\x1b[2mAsk Codex", "loading"), { shows: "its start" }],
  [codex, banded("\x1b[1m›", "one\n\n  › two", "model"), { shows: "a draft", draft: "› one\n\n  › two" }],
  [codex, banded("\x1b[1m›", "\n", "model"), { shows: "a draft" }],
  [
    codex,
    banded("\x1b[1m›", "\x1b[2mAsk Codex\x1b[0m\nwaiting up to 30 s", "model"),
    { shows: "an empty prompt" },
  ],
  [codex, banded("\x1b[1;2m›", "an earlier prompt", "• Its reply."), null],
  [codex, banded("\x1b[1m› 1. Yes", "\n  2. No", "Press enter to confirm"), { shows: "a dialog" }],
  [copilot, halfBlocked("", "Plan · Allow All"), { shows: "an empty prompt", mode: "plan allow" }],
  [copilot, halfBlocked("\n┃ second line", "Plan · Allow All"), { shows: "a draft" }],
  [copilot, halfBlocked("ls", "Shell · Allow All"), null],
  [qwen, boxed(">   Type your message\n  or @path/to/file", ""), { shows: "an empty prompt" }],
  [qwen, boxed("> Type your message\n  first", ""), { shows: "a draft" }],
  [
    qwen,
    boxed("> \x1b[4m\x1b[39mr\x1b[0m\x1b[38;5;103m\x1b[49mun the tests", ""),
    { shows: "an empty prompt" },
  ],
  [qwen, boxed("> \x1b[4m\x1b[39mr\x1b[0m\x1b[39mun the tests", ""), { shows: "a draft" }],
  [qwen, boxed(">   Type your message", "  ◎ 1 scheduled task"), { pending: "a scheduled task" }],
  [
    copilot,
    boxed("❯", " Plan · Allow All", " ~/shop   2 scheduled"),
    { mode: "plan allow", pending: "a scheduled prompt" },
  ],
  [opencode, belowTurns(""), { shows: "an empty prompt", mayBeLoading: true }],
  [opencode, belowTurns("┃ hello\n\n   ▣ Build · model"), { mayBeLoading: true }],
  [opencode, belowTurns("┃ hello\n\n   Done.\n\n   ▣ Build · model"), { mayBeLoading: false, mode: "build" }],
  [gemini, ` > Type your message\n✦ Done.`, null],
] as const)("screen %#", ([{ integration }, captured, sight]) => {
  expect(integration.readScreen(parseScreen(captured))).toEqual(sight && expect.objectContaining(sight));
});

test("a Gemini conversation in several files is listed once, by the latest", async ({ box }) => {
  const { machine, place } = inHome(box);
  utimesSync(writeGeminiChat(box, "a", "Older"), 100, 100);
  utimesSync(writeGeminiChat(box, "b", "Latest"), 300, 300);
  utimesSync(writeGeminiChat(box, "c", "Between"), 200, 200);
  expect(await gemini.integration.conversations(machine, place)).toMatchObject([{ id: ID, title: "Latest" }]);
});

test("a chat that is deleted while its store is read is left out", async ({ box }) => {
  const { machine, place } = inHome(box);
  writeGeminiChat(box, "a", "Kept");
  const passing = writeGeminiChat(box, "b", "Passing");
  box.program("stat", `case $* in *session-b*) rm '${passing}';; esac; exec /usr/bin/stat "$@"`);
  expect(await gemini.integration.conversations(machine, place)).toMatchObject([{ title: "Kept" }]);
});

test("a search of a store gives no path that does not exist", async ({ box }) => {
  const { machine } = inHome(box);
  for (const folder of ["plain é", "a:b", "c\nd"]) box.write(`home/store/${folder}/x.jsonl`, "");
  const store = `${box.home}/store`;
  expect(await findFiles(machine, store, "*.jsonl")).toEqual([`${store}/plain é/x.jsonl`]);
  expect(await scanStore(machine, store, "*.jsonl")).toMatchObject([{ path: "plain é/x.jsonl" }]);
});

test("a conversation is linked to a pane only if no other agrees with it", async () => {
  const chat = (id: string, text: string, more = {}) => ({
    id,
    startedAt: 10,
    isEmpty: false,
    prompt: { text, at: 5000 },
    reply: "**Done.**",
    ...more,
  });
  const link = async (
    chats,
    { inSight = "> tidy\n  up\n✦ Done.", above = "", taken = [], known = null } = {},
  ) => {
    const readPane = async (lines: number) => (lines ? above : "") + inSight;
    const search = {
      known,
      taken: new Set(taken),
      process: { row: { startedAt: 5 } },
      lastOutputAt: 5000,
      readPane,
    };
    return (await linkByPane(chats, search)).conversation;
  };
  const [mine, twin] = [chat("mine", "tidy up"), chat("twin", "tidy up")];
  expect(await link([mine, chat("other", "deploy")])).toBe("mine");
  expect(await link([mine, twin])).toBeNull();
  expect(await link([mine, twin], { taken: ["twin"] })).toBe("mine");
  expect(await link([mine, { ...twin, startedAt: 1 }])).toBe("mine");
  expect(await link([mine, { ...twin, prompt: { text: "tidy up", at: 9000 } }])).toBe("mine");
  expect(await link([mine], { inSight: "✦ Done.", above: "> tidy up" })).toBe("mine");
  expect(await link([mine], { inSight: "", above: "> tidy up ✦ Done.", known: "mine" })).toBeNull();
});

function meet(agent: Agent, args: string[], place = { folder: "/shop", home: "/", variables: {} }) {
  const row = { pid: 1 };
  const found = { agent, row, outermost: row, family: [row], args, launcher: ["sh"] };
  return new RunningAgent(found, { place, args, path: process.env.PATH }, ID);
}

test.for([
  [codex, "task | shop", ["-m", "fast", "exec", "Tidy up"]],
  [gemini, "◇  Ready", ["--resume", ID, "-p", "Tidy up"]],
])("a title that an earlier agent left does not make a headless run idle (%#)", ([agent, title, args]) => {
  function turnWith(args: string[]) {
    const running = meet(agent, args);
    running.read({ title, report: null }, null);
    running.settle(0);
    return running.turn;
  }
  expect([turnWith([]), turnWith(args)]).toEqual(["idle", "unknown"]);
});

test.for([
  [null, [], "idle"],
  ['[tui]\nterminal_title = ["project"]', [], "unknown"],
  ['[tui]\r\nterminal_title = [\r\n  "activity",\r\n  "project",\r\n]', [], "idle"],
  ['[tui]\n# terminal_title = ["project"]', [], "idle"],
  [null, ["-c", 'tui.terminal_title=["project"]'], "unknown"],
  ['tui.terminal_title = ["project"]', ["-c", 'tui.terminal_title=["activity","project"]'], "idle"],
])("a plain Codex title, with the config %j and the flags %j, is %s", ([statusFile, args, turn]) => {
  const evidence = { title: "shop", statusFile, process: { folder: "/shop", args } };
  expect(codex.integration.read(evidence).turn).toBe(turn);
});

test("a transcript is looked for again after output, and after a look that failed", async ({ box }) => {
  const { machine, place } = inHome(box);
  const running = meet(gemini, ["--resume", ID], place);
  await running.check(machine);
  expect(running.presence.unresumable).toContain("no transcript");
  expect([1000, 1000, 2000].map((at) => running.needsCheckAgain(at))).toEqual([true, false, true]);
  writeGeminiChat(box, ID.slice(0, 8), "Hello");
  await running.check(machine);
  expect([running.presence.unresumable, running.needsCheckAgain(3000)]).toEqual([null, false]);

  await running.check({ run: () => Promise.reject(new Error("The link is down.")) });
  expect([running.presence.unresumable, running.needsCheckAgain(2000)]).toEqual([
    expect.stringContaining("The link is down."),
    true,
  ]);
});

test("a Claude Code that has left work for later is taken to have it still, unless it has reported since its prompt", async ({
  box,
}) => {
  const { machine, place } = inHome(box);
  box.write(`home/.claude/projects/shop/${ID}.jsonl`, JSON.stringify({ name: "ScheduleWakeup", input: {} }));
  const running = meet(claude, [], place);
  async function pendingWith(reportedAt: number | null) {
    const report = reportedAt && { pid: 1, pending: "", count: `1.${reportedAt}` };
    running.read(
      { title: "", report },
      JSON.stringify({ sessionId: ID, status: "idle", promptedAt: 50_500 }),
    );
    await running.check(machine);
    return running.pending;
  }
  const unreported = expect.stringContaining("has not reported");
  expect([await pendingWith(null), await pendingWith(40), await pendingWith(50)]).toEqual([
    unreported,
    unreported,
    null,
  ]);
});

test("a mode that its screen no longer shows is lost, and is never taken from an earlier turn", () => {
  const running = meet(claude, []);
  running.read({ title: "", report: null }, JSON.stringify({ sessionId: ID, status: "idle" }));
  running.screen.see(boxed("❯", "  ⏵⏵ accept edits on"), 1);
  expect([running.mode, running.presence.unresumable]).toEqual(["acceptEdits", null]);
  running.screen.see(boxed("❯", "  ! for shell mode"), 2);
  expect([running.mode, running.presence.unresumable]).toEqual([
    "plan",
    expect.stringContaining("permission mode"),
  ]);
});

test.for([
  "--settings /dev/fd/63",
  "--settings=/proc/self/fd/11",
  "-w tree --settings deny.json",
  "-w tree --add-dir ../x",
])("%s cannot be given again", (line) =>
  expect(whyNotRepeatable(words(line), claude.integration.grammar, "It")).toContain("a wake"),
);
