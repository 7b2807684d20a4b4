import { appendFileSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect } from "vitest";
import { supervise } from "../support/client.ts";
import { test } from "../support/fixture.ts";
import { onPath } from "../support/on-path.ts";
import { describeWith } from "../support/programs.ts";
import { isRunning, MOORAGE, type Sandbox, until } from "../support/sandbox.ts";
import { agentOf, idleAgent, installStandIns, ready, tell, typedAgent } from "../support/stand-ins.ts";

const addToProfile = (box: Sandbox, text: string) =>
  appendFileSync(join(box.home, ".bash_profile"), `${text}\n`);

/** Each has an alias for the agent, and sets a variable before every prompt as direnv does. */
function useShell(box: Sandbox, shell: "bash" | "zsh" | "fish") {
  const alias = "alias claude='claude --model aliased'";
  box.env.SHELL = onPath(shell);
  if (shell === "bash") addToProfile(box, `${alias}; PROMPT_COMMAND='export HOOKED=$PWD'; cd /`);
  box.write(
    "home/.zshrc",
    `${alias}; PS1='$ '; PATH=${box.env.PATH}; hook() { export HOOKED=$PWD }; precmd_functions+=(hook)\n`,
  );
  box.write(
    "home/.config/fish/config.fish",
    `${alias}; function fish_prompt; printf '$ '; end; function hook --on-event fish_prompt; set -gx HOOKED $PWD; end\n`,
  );
  for (const folder of [".local/share", ".cache"])
    box.write(`home/${folder}/fish/generated_completions/none`, "");
}

/** Runs a shell on a terminal of its own, as Kiro and `script` do. */
const PTY_WRAPPER = `[ -n "$WRAPPED" ] || WRAPPED=1 exec python3 -c 'import pty; pty.spawn(["bash", "-l"])'`;

describeWith(["tmux", "zsh", "fish", "tcsh"], "the user's shell", () => {
  describe.for(["bash", "zsh", "fish"] as const)("%s", (shell) => {
    test("is at work in a loop of its own, and not while it draws its prompt again", async ({ box }) => {
      useShell(box, shell);
      const { name } = await box.json("new");
      const tmux = (command: string, ...args: string[]) =>
        box.tmux("node-terminal", command, "-t", `=${name}:`, ...args);
      const prompts = async () => (await box.screen(name)).match(/^(\^C)?\$/gm)?.length;
      await until(prompts);
      const loop = shell === "fish" ? "while true; end" : "while :; do :; done";
      await box.type(name, `echo 1 >~/began; ${loop}`);
      await box.pidFrom("began");
      expect((await box.json("sleep", name)).reason).toMatch(new RegExp(`${shell} .* is using CPU`));
      await tmux("send-keys", "C-c");
      await until(async () => (await prompts()) > 1);

      let slept = null;
      void box.json("sleep", name).then((reply) => (slept = reply));
      for (let step = 0; !slept; step++)
        await tmux("resize-window", "-x", `${60 + (step % 2)}`).catch(() => {});
      expect(slept).toMatchObject({ ok: true });
    });

    test("gives a launch its alias and what its prompt's hooks set, and a wake each flag once", async ({
      box,
    }) => {
      installStandIns(box);
      useShell(box, shell);
      const typed = ["--append-system-prompt", "it's \\ $HOME\n!!"];
      const { name } = await box.json("new", "--env", "GIVEN=a 'b'", "--", "claude", ...typed);
      const id = await ready(box, name);
      await tell(box, name, ["hello", "done"]);
      const variables = { HOOKED: box.home, GIVEN: "a 'b'" };
      const launched = await agentOf(box, name);
      expect(launched).toMatchObject({ args: ["--model", "aliased", ...typed], variables });
      expect(Object.keys(launched.variables).filter((each) => each.startsWith("MOORAGE_"))).toEqual([
        "MOORAGE_HOME",
      ]);
      expect(await box.json("sleep", name)).toMatchObject({ ok: true });
      expect(await box.json("wake", name)).toMatchObject({ ok: true });
      expect(await agentOf(box, name)).toMatchObject({
        args: ["--resume", id, "--model", "aliased", ...typed],
        variables,
      });
    });

    test("keeps an alias's job through Ctrl+Z, and is a shell after Ctrl+C", async ({ box }) => {
      installStandIns(box);
      useShell(box, shell);
      const { name } = await idleAgent(box);
      const press = (key: string) => box.tmux("node-terminal", "send-keys", "-t", `=${name}:`, key);
      for (const round of ["one", "two"]) {
        await press("C-z");
        await tell(box, name, [round]);
      }
      await press("C-c");
      await until(async () => (await box.screen(name)).trimEnd().endsWith("$"));
      expect(await box.format(name, "#{pane_dead}")).toBe("0");
    });
  });

  test.for([
    ["exec zsh", "exec zsh"],
    ["a wrapper with a terminal of its own", PTY_WRAPPER],
  ])("with a profile that ends in %s starts, finds, sleeps and wakes an agent", async ([, line], { box }) => {
    installStandIns(box);
    box.write("home/.zshrc", "PS1='$ '\n");
    addToProfile(box, line);
    const { call } = await supervise(box);
    expect((await call("agent.installed", { machine: "local" })).agents).toContainEqual(
      expect.objectContaining({ name: "claude" }),
    );
    for (const { name, id } of [await idleAgent(box), await typedAgent(box, "claude")]) {
      expect(await box.json("sleep", name)).toMatchObject({ ok: true });
      const woken = await box.json("wake", name);
      expect(woken.ok, woken.reason).toBe(true);
      expect(await box.screen(name)).toContain(`ready ${id} with 1 earlier turns`);
      expect(await box.json("send", name, "hello")).toMatchObject({ ok: true });
    }
  });

  test("with a wrapper that is slow to take its terminal is typed into only once it has", async ({ box }) => {
    installStandIns(box);
    const { name, id } = await idleAgent(box);
    await box.json("sleep", name);
    // As a busy machine may hold it up. Taking the terminal discards what has been typed.
    const late = "take = pty.tcgetattr; pty.tcgetattr = lambda fd: (time.sleep(2), take(fd))[1]";
    addToProfile(box, PTY_WRAPPER.replace("import pty;", `import pty, time; ${late};`));
    const woken = await box.json("wake", name);
    expect(woken.ok, woken.reason).toBe(true);
    expect(await box.screen(name)).toContain(`ready ${id} with 1 earlier turns`);
  });

  test("with a profile that starts tmux has that named as the cause, and nothing is lost", async ({
    box,
  }) => {
    installStandIns(box);
    const { name, id } = await idleAgent(box);
    await box.json("sleep", name);
    const profile = readFileSync(join(box.home, ".bash_profile"), "utf8");
    addToProfile(box, "TMUX= exec tmux -L inner new-session -A -s main 'cat >typed'");
    for (const command of [
      ["wake", name],
      ["new", "--", "claude"],
    ])
      expect((await box.json(...command)).reason).toContain("Your shell's profile starts tmux");
    expect([await box.sessionNames(), readFileSync(join(box.home, "typed"), "utf8")]).toEqual([[], ""]);

    box.write("home/.bash_profile", `${profile}[ -n "$TMUX" ] || exec tmux\n`);
    expect(await box.json("wake", name)).toMatchObject({ ok: true });
    expect(await ready(box, name)).toBe(id);
    expect((await box.moorage("doctor")).stdout).toContain("Claude Code");
  });

  test("with a profile that asks a question fails a wake until that is answered, and loses nothing", {
    timeout: 120_000,
  }, async ({ box }) => {
    installStandIns(box);
    const { name, id } = await idleAgent(box);
    await box.json("sleep", name);
    addToProfile(box, "read -rp 'Update now? ' answer; echo \"$answer\" >~/answer");
    await supervise(box);
    const waking = box.json("wake", name);
    await until(async () => (await box.screen(name)).includes("Update now?"));
    for (const wake of [box.json("wake", name), waking])
      expect((await wake).reason).toContain("profile is still at work, or is asking");

    await box.type(name, "no");
    expect(await box.json("wake", name)).toMatchObject({ ok: true });
    expect(await box.screen(name)).toContain(`ready ${id} with 1 earlier turns`);
    expect(readFileSync(join(box.home, "answer"), "utf8")).toBe("no\n");
  });

  test("that does not find an agent fails its start, and tcsh reads its login file first", async ({
    box,
  }) => {
    const agent = box.write("elsewhere/pi", "#!/bin/sh\necho started; exec sleep 600", 0o755);
    box.env.SHELL = onPath("tcsh");
    box.env.PATH = "/usr/bin:/bin";
    expect((await box.json("new", "--", "pi")).reason).toContain("Your shell finds no pi");
    expect(await box.sessionNames()).toEqual([]);
    expect((await box.json("new", "--", "unheard-of")).warnings).toEqual(["Your shell finds no unheard-of."]);
    box.write("home/.login", `setenv PATH ${join(agent, "..")}:$PATH\n`);
    const { name } = await box.json("new", "--", "pi");
    await expect.poll(() => box.screen(name)).toContain("started");
  });

  test("is asked for tmux where the caller's PATH has none", async ({ box }) => {
    const bare = join(box.root, "bare");
    mkdirSync(bare);
    for (const program of ["env", "sed", "grep", "sleep"]) symlinkSync(onPath(program), join(bare, program));
    const { stdout } = await box.run(process.execPath, [MOORAGE, "--json", "new"], { env: { PATH: bare } });
    expect(await box.sessionNames()).toEqual([JSON.parse(stdout).name]);
  });

  test.for(["alone", "through a daemon"])(
    "inherits no other caller's variables, %s",
    async (way, { box }) => {
      const as = async (env: object, ...args: string[]) =>
        JSON.parse((await box.run(process.execPath, [MOORAGE, "--json", ...args], { env })).stdout);
      if (way !== "alone") {
        box.env.OF_THE_DAEMON = "1";
        await supervise(box);
        delete box.env.OF_THE_DAEMON;
      }
      const seenIn = async (name: string) => {
        const mark = Math.random().toString(36).slice(2);
        await box.type(
          name,
          `clear; echo "${mark}<$DATABASE_URL|$CLAUDE_CONFIG_DIR|$GIVEN|$OF_THE_DAEMON|\${CLAUDE_CODE_PLUGIN_DIRS##*/}>"`,
        );
        return until(async () => new RegExp(`^${mark}<(.*)>`, "m").exec(await box.screen(name))?.[1]);
      };
      const first = await as({ DATABASE_URL: "first", CLAUDE_CONFIG_DIR: "/first" }, "new");
      const second = await as({ DATABASE_URL: "second", GIVEN: "by name" }, "new", "--env", "GIVEN");
      expect([await seenIn(first.name), await seenIn(second.name)]).toEqual([
        "first|/first|||claude",
        "second||by name||claude",
      ]);

      await expect.poll(() => box.json("sleep", second.name)).toMatchObject({ ok: true });
      await as({ CLAUDE_CONFIG_DIR: "/third" }, "wake", second.name);
      expect(await seenIn(second.name)).toBe("second||by name||claude");
      await box.tmux("node-terminal", "split-window", "-t", `=${second.name}:`);
      expect(await seenIn(second.name)).toBe("||||claude");
    },
  );

  test("--env refuses what is no variable, without repeating its value", async ({ box }) => {
    for (const text of ["1=s3cr3t", "A B=s3cr3t", "NOT_SET"]) {
      const { status, stderr } = await box.moorage("new", "--env", text);
      expect([status, stderr]).toEqual([2, expect.stringMatching(/^error: --env(?!.*s3cr3t)/)]);
    }
  });
});

/** As Powerlevel10k's: a fork under pid 1 that reads a FIFO of the shell's, with a second fork that checks on the shell. */
const WORKER = `start_worker() {
  mkfifo ~/fifo.$$
  exec {answers}< <(setopt monitor; { { while print -n .; do read -t 1 <>~/fifo.$$.idle; done } & exec <~/fifo.$$; cat } 2>/dev/null </dev/null &!)
  exec {orders}>~/fifo.$$; rm ~/fifo.$$
}
mkfifo ~/fifo.$$.idle`;

describeWith(["tmux", "zsh"], "helpers and jobs", () => {
  const refusal = async (box: Sandbox, name: string) => (await box.json("sleep", name)).reason;

  test("a theme's workers, however late they start, and what the profile started, keep nothing awake", async ({
    box,
  }) => {
    installStandIns(box);
    box.env.SHELL = onPath("zsh");
    box.write("home/.zshrc", `PS1='$ '; PATH=${box.env.PATH}; zmodload zsh/zpty; (sleep 600 &)\n${WORKER}\n`);
    const { name } = await typedAgent(box, "start_worker; zpty worker read; claude");
    const { processes } = (await box.json("ls")).sessions[0];
    expect(processes.length).toBeGreaterThanOrEqual(6);
    expect(await box.json("sleep", name)).toMatchObject({ ok: true, survivors: [] });
    expect(processes.filter(({ pid }) => isRunning(pid))).toEqual([]);
  });

  test.for([
    "nohup sleep 600 >/dev/null 2>&1 &",
    "( (sleep 600; true) & )",
    "(read -t 600 <>~/fifo.$$.idle; true) &!",
    "sleep 600 | cat &",
    "setsid sleep 600",
  ])("`%s`, typed at once beside such workers, is a job", async (line, { box }) => {
    installStandIns(box);
    box.env.SHELL = onPath("zsh");
    box.write("home/.zshrc", `PS1='$ '; PATH=${box.env.PATH}\n${WORKER}; start_worker\n`);
    const { name } = await box.json("new");
    await box.type(name, line);
    await box.type(name, "claude");
    await ready(box, name);
    expect(await refusal(box, name)).toMatch(/background job|A command is running/);
  });

  test.for(["nohup sleep 600 >/dev/null 2>&1 &", "setsid sleep 600 &"])(
    "`%s` in a profile is a job",
    async (line, { box }) => {
      installStandIns(box);
      addToProfile(box, `(${line})`);
      expect(await refusal(box, (await idleAgent(box)).name)).toContain("background job: sleep");
    },
  );

  test("the workers of a shell that was opened in the terminal are helpers too", async ({ box }) => {
    installStandIns(box);
    box.write("home/.zshrc", `PS1='$ '\n${WORKER}; start_worker\n`);
    const { name } = await box.json("new");
    await box.type(name, "zsh");
    await box.type(name, "claude");
    await ready(box, name);
    expect(await box.json("sleep", name)).toMatchObject({ ok: true, survivors: [] });
  });

  test("a watchdog that came with an MCP server is a helper, and what that server starts after a prompt is a job", async ({
    box,
  }) => {
    installStandIns(box);
    box.write(
      "home/.mcp",
      `setsid sh -c 'while kill -0 $0; do sleep 1; done' $$ &\ntrap 'setsid sleep 600 & echo $! >~/job' USR1; echo $$ >~/server\nwhile :; do read line; done`,
    );
    const { name } = await box.json("new", "--", "claude");
    await ready(box, name);
    await tell(box, name, ["server"]);
    const server = await box.pidFrom("server");
    await tell(box, name, ["hello", "done"]);
    process.kill(server, "SIGUSR1");
    const job = await box.pidFrom("job");
    expect(await refusal(box, name)).toContain(`background job: sleep (pid ${job})`);
    process.kill(job);
    await expect.poll(() => box.json("sleep", name)).toMatchObject({ ok: true, survivors: [] });
  });

  test("an agent in a shell that a sandbox opened is not woken outside of it", async ({ box }) => {
    installStandIns(box);
    box.write("bin/fence", '#!/usr/bin/env perl\nsystem("bash", "--norc");', 0o755);
    const { name } = await box.json("new");
    await box.type(name, "fence");
    await box.type(name, "claude");
    await ready(box, name);
    expect(await refusal(box, name)).toContain("started by fence");
  });
});
