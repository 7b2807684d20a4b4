import { existsSync } from "node:fs";
import { join } from "node:path";
import { spawn } from "node-pty";
import { parse } from "shell-quote";
import { expect } from "vitest";
import { createProgram } from "../../src/cli/program.ts";
import { test } from "../support/fixture.ts";
import { describeWith } from "../support/programs.ts";
import { MOORAGE, until } from "../support/sandbox.ts";

const below = (command) =>
  command
    .createHelp()
    .visibleCommands(command)
    .filter((each) => each.name() !== "help")
    .flatMap((each) => [each, ...below(each)]);

test("each command's help has an example, which that command would take", () => {
  for (const index of below(createProgram()).keys()) {
    const program = createProgram();
    const command = below(program)[index];
    let help = "";
    command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
    const examples = [...help.matchAll(/^ {2}moorage (.*)$/gm)].map(([, line]) => parse(line).map(String));
    expect(examples, command.name()).not.toEqual([]);

    const ran = [];
    for (const each of [program, ...below(program)]) each._lifeCycleHooks = {};
    command.action(() => ran.push(command));
    for (const words of examples) program.parse(words, { from: "user" });
    expect(ran, command.name()).toHaveLength(examples.length);
  }
});

const SHELLS = {
  bash: [["--norc"], 'eval "$(moorage completion bash)"'],
  zsh: [["-f"], 'autoload -U compinit; compinit -u; eval "$(moorage completion zsh)"'],
  fish: [["--no-config"], "moorage completion fish | source"],
} as const;

describeWith(["tmux", "zsh", "fish"], "completion", () => {
  test.for(Object.keys(SHELLS))(
    "in %s gives commands, flags, titles as they are, and else files",
    async (shell, { box }) => {
      const title = "my $(touch ran): it's";
      await box.json("new", "--title", title);
      const record = `[ "$1" = suggest ] || [ "$1" = completion ] || { printf '<%s>' "$@"; echo; exit; }`;
      box.write("bin/moorage", `#!/bin/sh\n${record}\nexec "${process.execPath}" "${MOORAGE}" "$@"`, 0o755);
      box.write("work/notes.txt", "");
      const [flags, setUp] = SHELLS[shell];
      const terminal = spawn(shell, [...flags], {
        cols: 200,
        cwd: join(box.root, "work"),
        env: { ...box.env, TERM: "xterm" },
      });
      box.onDispose(() => terminal.kill());
      let shown = "";
      terminal.onData((data) => (shown += data));

      terminal.write(`${setUp}; moorage set up\r`);
      await until(async () => shown.includes("<set><up>"));
      terminal.write("moorage ans\t--que\t7 m\tal\t\r");
      await expect.poll(() => shown).toContain(`<answer><--question><7><${title}><allow>`);
      terminal.write("moorage new --prompt-file no\t\r");
      await expect.poll(() => shown).toContain("<new><--prompt-file><notes.txt>");
      expect(existsSync(join(box.root, "work/ran"))).toBe(false);
    },
  );
});
