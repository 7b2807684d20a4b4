// Stands in for an agent CLI. Run under the name claude, codex or gemini, it tells its turn and keeps its
// conversation as that one does. Under any other name it tells nothing. Each typed line is an order.
const { spawn } = require("node:child_process");
const { randomUUID } = require("node:crypto");
const fs = require("node:fs");
const { basename, dirname } = require("node:path");

const name = basename(process.argv[1]);
const args = process.argv.slice(2);
const home = process.env.HOME;
const after = (flag) => (args.includes(flag) ? args[args.indexOf(flag) + 1] : undefined);
const resumed = after("--resume") ?? after("resume");
let id = resumed ?? after("--session-id") ?? randomUUID();
let promptedAt;
let lastPrompt;

function write(path, text, flag = "w") {
  fs.mkdirSync(dirname(path), { recursive: true });
  fs.writeFileSync(path, text, { flag });
}
const setTitle = (title) => process.stdout.write(`\x1b]2;${title}\x07`);
const claudeFolder = process.env.CLAUDE_CONFIG_DIR ?? `${home}/.claude`;

const kind = {
  claude: {
    transcript: () => `${claudeFolder}/projects/${process.cwd().replace(/[^A-Za-z0-9]/g, "-")}/${id}.jsonl`,
    line: (content) => ({
      type: "user",
      message: { role: "user", content },
      cwd: process.cwd(),
      timestamp: new Date(),
    }),
    end: (text) => ({
      message: {
        id: `msg_${randomUUID()}`,
        role: "assistant",
        content: [{ type: "text", text }],
        stop_reason: "end_turn",
        usage: { input_tokens: 10, output_tokens: 10 },
      },
      type: "assistant",
      timestamp: new Date(),
    }),
    show(turn) {
      const status = { working: "busy", "needs-you": "waiting", idle: "idle" }[turn];
      write(
        `${claudeFolder}/sessions/${process.pid}.json`,
        JSON.stringify({ sessionId: id, status, promptedAt }),
      );
    },
  },
  codex: {
    transcript: () => `${home}/.codex/sessions/2026/01/01/rollout-2026-01-01T00-00-00-${id}.jsonl`,
    line: (text) => ({ cwd: process.cwd(), role: "user", content: [{ type: "input_text", text }] }),
    open() {
      const hasNoDaemon =
        args.includes("--no-daemon") || args.includes("-c") || "CODEX_EXEC_SERVER_URL" in process.env;
      if (!hasNoDaemon) return;
      write(`${home}/.codex/thread-writer-locks/${id}.lock`, "");
      fs.openSync(`${home}/.codex/thread-writer-locks/${id}.lock`, "r");
    },
    show(turn) {
      const subject = args.includes("-c") ? id.slice(0, 29) : `task | ${basename(process.cwd())}`;
      setTitle({ working: "⠋ ", "needs-you": "[ ! ] Action Required | ", idle: "" }[turn] + subject);
    },
  },
  gemini: {
    transcript: () => `${home}/.gemini/tmp/project/chats/session-${id.slice(0, 8)}.jsonl`,
    line: (text) => ({ timestamp: new Date(), type: "user", content: [{ text }] }),
    reply: () => ({ timestamp: new Date(), type: "gemini", content: "" }),
    open() {
      write(`${home}/.gemini/tmp/project/.project_root`, process.cwd());
      if (!fs.existsSync(kind.transcript())) record({ sessionId: id, startTime: new Date() });
    },
    show: (turn) =>
      setTitle({ working: "✦  Working…", "needs-you": "✋  Action Required", idle: "◇  Ready" }[turn]),
  },
}[name];

if (resumed && !fs.existsSync(kind.transcript())) {
  console.log(`No conversation found: ${id}`);
  process.exit(1);
}
const record = (line) => write(kind.transcript(), `${JSON.stringify(line)}\n`, "a");
const earlier = resumed
  ? fs
      .readFileSync(kind.transcript(), "utf8")
      .split("\n")
      .filter((line) => line.includes('"user"')).length
  : 0;
if (args.includes("--hold")) globalThis.held = Buffer.alloc(Number(after("--hold")) * 1024 * 1024, 1);
kind?.open?.();
kind?.show("idle");
const greeting = `ready ${id} with ${earlier} earlier turns in ${process.cwd()} as ${JSON.stringify(args)}`;
if (args.includes("--draw-late")) setTimeout(console.log, 3000, greeting);
else console.log(greeting);

const orders = {
  ask: () => kind.show("needs-you"),
  done() {
    if (kind.end && lastPrompt) record(kind.end(`The reply to ${lastPrompt}.`));
    lastPrompt = undefined;
    kind.show("idle");
  },
  blank: () => write(`${claudeFolder}/sessions/${process.pid}.json`, ""),
  wander: () => process.chdir("/"),
  quit: () => process.exit(0),
  helper: () => spawn("sleep", ["600"], { stdio: "ignore" }),
  server: () => spawn("sh", [`${home}/.mcp`], { stdio: ["pipe", "ignore", "ignore"] }),
  // A helper that starts `~/build` as its child, as an MCP server starts a tool.
  build: () =>
    spawn("sh", ["-c", "sh ~/build & echo $! >~/building; wait; exec sleep 600"], { stdio: "ignore" }),
  job: () => write(`${home}/job`, String(spawn("sleep", ["600"], { stdio: "ignore", detached: true }).pid)),
  nest: () => spawn(process.argv[1], [], { stdio: ["pipe", "ignore", "ignore"] }),
  clear() {
    id = randomUUID();
    kind.open?.();
    kind.show("idle");
  },
  prompt(text) {
    promptedAt = Date.now();
    if (text.startsWith("belatedly")) setTimeout(record, 5000, kind.line(text));
    else record(kind.line(text));
    if (kind.reply) record(kind.reply());
    lastPrompt = text;
    kind.show("working");
    if (text.startsWith("quickly")) orders.done();
  },
};

require("node:readline")
  .createInterface({ input: process.stdin })
  .on("line", (line) => {
    if (line.startsWith("run ")) spawn("sh", ["-c", line.slice(4)], { stdio: "ignore" });
    else (orders[line] ?? orders.prompt)(line);
    console.log(`did ${line}`);
  });
