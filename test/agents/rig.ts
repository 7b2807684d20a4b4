import { once } from "node:events";
import { createWriteStream, readFileSync, rmSync, symlinkSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as delay } from "node:timers/promises";
import { ROOT, type Sandbox, until } from "../support/sandbox.ts";
import { processesIn } from "./processes.ts";

export type AgentName = "claude" | "codex" | "gemini" | "opencode" | "copilot" | "qwen" | "pi";

const RIG = join(ROOT, "test/rig");

const { MOORAGE_AGENT_CACHE: CACHE, MOORAGE_TEST_AGENTS } = process.env;
if (!CACHE || !MOORAGE_TEST_AGENTS || Object.keys(networkInterfaces()).some((name) => name !== "lo"))
  throw new Error('Real agents run only without a network. Use "npm run test:agents".');

/** Those that this run was asked to test. */
export const AGENTS = MOORAGE_TEST_AGENTS.split(" ") as AgentName[];

const PATIENCE_MS = 60_000;

export const AT_PROMPT: Record<AgentName, RegExp> = {
  claude: /(mode|edits|permissions|ask) on\b/,
  codex: /mock (default|medium)/,
  // It shows its prompt a moment before its banner, and drops what is typed until then.
  gemini: /(Gemini CLI v|✦|tick \d).*Type your message/s,
  opencode: /ctrl\+p commands/,
  copilot: /\/ commands/,
  qwen: /Type your message/,
  pi: /%\/128k/,
};

/**
 * Makes a sandbox's home one in which the real agents start at their prompts and talk to a mock model.
 * All of it is set by the login shell, so it holds for a login over SSH too. Returns the folder they trust.
 */
export async function prepareRigHome(box: Sandbox, enterNetwork: string[] = []): Promise<string> {
  const [program, ...args] = [...enterNetwork, process.execPath, join(RIG, "mock-model.js")];
  const model = box.spawn(program, args);
  model.stderr.pipe(createWriteStream(join(box.root, "model.log"), { flags: "a" }));
  const [port] = await once(createInterface(model.stdout), "line");

  const profile = readFileSync(join(box.home, ".bash_profile"), "utf8");
  rmSync(join(box.home, ".bash_profile"));
  const { status, stdout, stderr } = await box.run(join(RIG, "prepare-home"), [box.home, port]);
  if (status !== 0) throw new Error(stderr);
  symlinkSync(process.env.MOORAGE_AGENT_NODE, join(box.root, "bin/node"));
  const path = `export PATH='${box.root}/bin:${CACHE}/node_modules/.bin':"$PATH"`;
  const additions = "[ ! -e ~/.shell-additions ] || . ~/.shell-additions";
  box.write("home/.bash_profile", `${profile}${stdout}${path}\n${additions}\n`);
  box.write("home/.rig-variables", `${stdout}${path}\n`);

  // The mock model has no word for a job that leaves the agent's tree, so its one command starts that.
  // Codex kills what a finished command left in its process group, nohup or not.
  box.program(
    "touch",
    `[ "$1" = mock-shell-ran ] || exec /usr/bin/touch "$@"
    \${CODEX_THREAD_ID:+setsid} nohup sleep 601 >/dev/null 2>&1 &
    until [ "$(cat /proc/$!/comm)" = sleep ]; do :; done`,
  );
  return join(box.home, "project");
}

/** Tall enough for a prompt to stay on the screen with its reply. */
export const FRAME = { x: 0, y: 0, width: 1100, height: 1000 };

/** Unforced. Some agents look busy for a moment after their reply, or as they start their servers, list their files and read the profile. */
export async function sleepWhenIdle(window, name: string): Promise<void> {
  const session = window.status(name).ref;
  const deadline = Date.now() + 30_000;
  const isPassing =
    /is working|is unknown|is using CPU|is writing|not opened its|A command is running|background job/;
  const attempt = () =>
    window.call("session.sleep", { session }).catch((error) => {
      if (!isPassing.test(error.message) || Date.now() > deadline) throw error;
    });
  await until(attempt, 60_000);
}

/** A real agent's screen and keyboard, reached through tmux and not through Moorage. */
export class AgentTerminal {
  constructor(
    readonly box: Sandbox,
    readonly agent: AgentName,
    readonly name: string,
    readonly socket = "node-terminal",
  ) {}

  async screen(): Promise<string> {
    return (await this.box.tmux(this.socket, "capture-pane", "-p", "-J", "-t", `=${this.name}:`)).stdout;
  }

  async press(...keys: string[]): Promise<void> {
    await this.box.tmux(this.socket, "send-keys", "-t", `=${this.name}:`, ...keys);
  }

  async shows(pattern: RegExp): Promise<RegExpExecArray> {
    const deadline = Date.now() + PATIENCE_MS;
    for (;;) {
      const screen = await this.screen();
      const match = pattern.exec(screen);
      if (match) return match;
      if (Date.now() > deadline) throw new Error(`${this.agent} never showed ${pattern}:\n${screen}`);
      await delay(100);
    }
  }

  async ready(): Promise<void> {
    await this.shows(AT_PROMPT[this.agent]);
  }

  /** As it opens a conversation, Codex has a shell read the profile, and another check the copy. Both look like jobs. */
  async hasReadProfile(): Promise<void> {
    const isAtIt = () =>
      processesIn(this.box).some(({ command }) => /# Snapshot file|shell_snapshots/.test(command));
    // Nothing shows in the instant between the two.
    const isOver = async () => !isAtIt() && (await delay(100, true)) && !isAtIt();
    if (this.agent === "codex") await until(isOver, PATIENCE_MS);
  }

  /** It shows its earlier turns. */
  async resumed(): Promise<void> {
    await this.shows(/mock-\w+-done/);
  }

  /** Types a line and sends it. */
  async say(line: string): Promise<void> {
    await this.ready();
    await this.press("-l", line);
    await this.shows(new RegExp(line));
    // An Enter that follows the text at once is taken as part of a paste, and nothing shows when that ends.
    await delay(this.agent === "gemini" ? 1200 : 500);
    await this.press("Enter");
  }

  /** Sends a prompt whose `MOCK_*` word picks the reply, and waits for that reply below it. */
  async prompt(word: string, reply: RegExp): Promise<RegExpExecArray> {
    const line = `${word} ${Math.random().toString(36).slice(2, 7)}`;
    await this.say(line);
    const match = await this.shows(new RegExp(`${line}[^]*?${reply.source}`));
    await this.hasReadProfile();
    return match;
  }

  /** Has one more turn, and tells how many earlier ones the model was sent with it. */
  async earlierTurns(): Promise<number> {
    return Number((await this.prompt("MOCK_COUNT", /mock-earlier-turns=(\d+)\./))[1]);
  }

  /** Has the agent ask to run a command, and leaves it at that question. */
  async askPermission(word = "MOCK_SHELL"): Promise<void> {
    await this.prompt(
      word,
      /(Do you want to proceed|Would you like to run|Allow execution|Permission required|Do you want to run|Waiting for user confirmation)/,
    );
  }

  /** Has the agent start `sleep 600` by its own means, or `sleep 601` with nohup, and end its turn. */
  async startJob(kind: "background" | "nohup"): Promise<void> {
    const word = kind === "nohup" ? "MOCK_SHELL" : "MOCK_BACKGROUND";
    if (this.agent === "pi" || (this.agent === "claude" && kind === "background"))
      await this.prompt(word, /mock-tool-done/);
    else {
      await this.askPermission(word);
      await delay(500);
      await this.press("Enter");
      await this.shows(new RegExp(`${word}[^]*mock-tool-done`));
    }
  }

  async interruptReply(): Promise<void> {
    await this.press("Escape");
    if (this.agent === "opencode") await this.shows(/again to interrupt/);
    if (this.agent === "copilot") await delay(300);
    if (this.agent === "opencode" || this.agent === "copilot") await this.press("Escape");
    // It puts the prompt back as a draft.
    if (this.agent === "qwen") await this.shows(/──\n> MOCK_SLOW/).then(() => this.press("C-u"));
  }
}
