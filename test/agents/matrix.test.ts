import { readFileSync } from "node:fs";
import { describe, expect } from "vitest";
import { supervise } from "../support/client.ts";
import { test } from "../support/fixture.ts";
import { type Sandbox, until } from "../support/sandbox.ts";
import { REMOTE, startSshd } from "../support/sshd.ts";
import { AGENTS, type AgentName, AgentTerminal, FRAME, prepareRigHome, sleepWhenIdle } from "./rig.ts";
import { furnishShells, SHELL_PROMPT, SHELLS, type ShellName } from "./shells.ts";

/** `alias` comes from the shell, and `typed` is given with the command. */
const FLAGS: Record<AgentName, { alias: string; typed: string[] }> = {
  claude: {
    alias: "--allowedTools Read Grep",
    typed: ["--append-system-prompt", "it's  two words", "--disallowedTools", "Bash(gh auth:*)"],
  },
  codex: { alias: "--add-dir /opt", typed: ["-c", 'model_verbosity="low"'] },
  gemini: { alias: "--model gemini-2.5-flash", typed: ["--allowed-mcp-server-names", "rig"] },
  opencode: { alias: "--log-level WARN", typed: ["-m", "mock/mock"] },
  copilot: { alias: "--allow-tool write", typed: ["--deny-tool", "shell(git push)"] },
  qwen: { alias: "--exclude-tools web_fetch", typed: ["--append-system-prompt", "it's  two words"] },
  // It overwrites its arguments, and those of an alias are on no screen.
  pi: { alias: "", typed: ["--model", "mock", "--append-system-prompt", "MOCK_SYSTEM  two words"] },
};

const wordsOf = (pid: number, file: string) =>
  readFileSync(`/proc/${pid}/${file}`, "utf8").split("\0").slice(0, -1);
const OF_THE_PANE = /^(TMUX\w*|MOORAGE_(RUN|ARGUMENTS)|TERM_PROGRAM\w*|_|SHLVL|OLDPWD|COLUMNS|LINES)=/;
const environmentOf = (pid: number) =>
  wordsOf(pid, "environ")
    .filter((entry) => !OF_THE_PANE.test(entry))
    .sort();

type Cell = { agent: AgentName; shell: ShellName; way: "launched" | "typed"; where: "here" | "over SSH" };

async function sleepsAndWakes(box: Sandbox, { agent, shell, way, where }: Cell) {
  const remote = where === "over SSH" ? await startSshd(box) : null;
  const host = remote?.far ?? box;
  const folder = await prepareRigHome(host);
  const { alias, typed } = FLAGS[agent];
  await furnishShells(host, agent, alias);
  box.env.SHELL = `/usr/bin/${shell}`;
  const window = await supervise(box);
  if (remote) await window.call("machine.find", { destination: "far" });
  const { name, nodeId } = await window.call("node.create", {
    place: { machine: remote?.machine ?? "local", folder },
    frame: FRAME,
    ...(way === "launched" && { command: [agent, ...typed], variables: { ON_PURPOSE: "yes" } }),
  });
  const terminal = new AgentTerminal(host, agent, name, remote ? REMOTE : undefined);
  const status = () => window.status(name);
  if (way === "typed") {
    await terminal.shows(SHELL_PROMPT);
    const line = typed.map((word) => `"${word.replaceAll('"', '\\"')}"`).join(" ");
    await host.type(name, `ON_PURPOSE=yes ${agent} ${line}`, terminal.socket);
  }
  await terminal.prompt("MOCK_PLAIN", /mock-plain-done/);
  const { pid } = await until(() => status()?.agent);
  const environment = environmentOf(pid);
  expect(environment).toEqual(
    expect.arrayContaining(["FROM_DIRENV=a value of  the folder", "ON_PURPOSE=yes"]),
  );

  await sleepWhenIdle(window, name);
  host.write("home/project/.envrc", "export FROM_DIRENV=changed ADDED=since\n");
  await host.run("direnv", ["allow", folder]);
  await window.call("node.wake", { nodeId });
  const woken = (await until(() => status().agent?.pid !== pid && status().agent)).pid;
  expect(environmentOf(woken)).toEqual(environment);
  host.write("model.log", "");
  expect(await terminal.earlierTurns()).toBe(1);
  if (agent === "pi") return expect(readFileSync(`${host.root}/model.log`, "utf8")).toContain("MOCK_SYSTEM");
  const args = wordsOf(woken, "cmdline").join("\0");
  for (const words of [alias.split(" "), typed]) expect(args.split(words.join("\0")), args).toHaveLength(2);
}

const cells = AGENTS.flatMap((agent): Cell[] => [
  ...SHELLS.flatMap((shell) =>
    (["launched", "typed"] as const).map((way): Cell => ({ agent, shell, way, where: "here" })),
  ),
  { agent, shell: "bash", way: "typed", where: "over SSH" },
]);

/** Each shell and each way comes up at least once among any two agents. */
const isInSlice = ({ agent, shell, way, where }: Cell) =>
  where === "here" && (SHELLS.indexOf(shell) + AGENTS.indexOf(agent)) % 2 === Number(way === "typed");

describe("the matrix", () => {
  test.for(process.env.MOORAGE_TEST_LONG ? cells : cells.filter(isInSlice))(
    "$agent, $way in $shell $where, sleeps unforced and wakes with its turns, arguments and variables",
    (cell, { box }) => sleepsAndWakes(box, cell),
  );
});
