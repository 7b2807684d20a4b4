import { appendFileSync, existsSync, mkdirSync, readFileSync, renameSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { openProfile } from "../../src/core/store/profile.ts";
import { openSqlite } from "../../src/core/store/sqlite.ts";
import { supervise, untilSealed } from "../support/client.ts";
import { test } from "../support/fixture.ts";
import { describeWith } from "../support/programs.ts";
import { MOORAGE, type Sandbox, until } from "../support/sandbox.ts";
import { REMOTE, startSshd } from "../support/sshd.ts";
import { agentOf, idleAgent, installStandIns, ready, tell, typedAgent } from "../support/stand-ins.ts";

const PRIVATE = ".local/state/moorage-private";

async function sleepAndWake(box: Sandbox, name: string) {
  expect(await box.json("sleep", name)).toMatchObject({ ok: true, warnings: [] });
  expect(await box.json("wake", name)).toMatchObject({ ok: true, warnings: [] });
  return agentOf(box, name);
}

/** Makes a sleeping node what version 0.1.0 would have stored. */
function storeAsReleased(box: Sandbox, id: string, flags: string[], variables: object) {
  const resumption = {
    agent: "claude",
    conversation: id,
    folder: box.home,
    home: box.home,
    launcher: ["claude"],
    flags,
    variables,
  };
  const database = openSqlite(openProfile(box.env).database, {});
  database.prepare("UPDATE nodes SET resumption = ?, environment = NULL").run(JSON.stringify(resumption));
  database.close();
}

describeWith(["tmux"], "a woken agent", () => {
  test.for([
    ["claude", ["--dangerously-skip-permissions", "--disallowedTools", "Bash(gh auth:*)"]],
    [
      "claude",
      ["--allowedTools", "Read", "Grep", "--add-dir", "a", "b", "--append-system-prompt", "it's\n$X é"],
    ],
    ["claude", ["--model", "-rf", "--unheard-of=1", "--also-new", "--tools", ""]],
    ["codex", ["-c", 'model_verbosity="low"', "--enable", "x"]],
  ])("%s has %j again, and not its prompt", async ([agent, flags], { box }) => {
    installStandIns(box);
    const { name } = await idleAgent(box, agent, "delete it all", ...flags);
    const { args } = await sleepAndWake(box, name);
    expect(args.slice(-flags.length)).toEqual(flags);
    expect(args).not.toContain("delete it all");
    expect((await sleepAndWake(box, name)).args).toEqual(args);
  });

  test("is not slept on a guess at whether a word is a value or a prompt, and a forced sleep says what it loses", async ({
    box,
  }) => {
    installStandIns(box);
    const { name } = await idleAgent(box, "claude", "--unheard-of", "word");
    await tell(box, name, ["job"]);
    const job = await box.pidFrom("job");
    expect((await box.json("sleep", name, "--force")).warnings).toEqual([
      expect.stringContaining(`background job: sleep (pid ${job})`),
      expect.stringContaining("--unheard-of=VALUE"),
      "It wakes with a shell in place of its agent.",
    ]);
  });

  test("has exactly the variables that it had, whatever the login sets now", async ({ box }) => {
    installStandIns(box);
    const profile = readFileSync(join(box.home, ".bash_profile"), "utf8");
    const other = `other() { env -u API_KEY URL=there TOKEN=$'it\\'s\\n\\001é ' BIG=$(seq 20000 | tr -d '\\n') HUGE=$(seq 21000 | tr -d '\\n') claude; }`;
    box.write("home/.bash_profile", `${profile}export API_KEY=login\n${other}\n`);
    const { name } = await typedAgent(box, "other");
    const before = (await agentOf(box, name)).variables;
    box.write("home/.bash_profile", `${profile}export API_KEY=login URL=here ADDED=since\n`);
    const after = (await sleepAndWake(box, name)).variables;
    expect(before).toMatchObject({ TOKEN: "it's\n\x01é " });
    expect(after).toEqual(before);
  });

  test("that had had no turn comes back fresh with its flags, after a sleep and after the death of tmux", async ({
    box,
  }) => {
    installStandIns(box);
    const { name } = await box.json("new", "--", "claude", "--model", "opus");
    await ready(box, name);
    expect((await sleepAndWake(box, name)).args).toEqual(["--model", "opus"]);
    const { call, seen } = await supervise(box);
    await box.tmux("node-terminal", "kill-server");
    await expect.poll(() => seen.workspace.nodes[0].state).toBe("asleep");
    await call("profile.setSetting", { name: "reaper.minAvailableMb", value: 1 });
    expect(await call("node.wakeAll", { nodeIds: [seen.workspace.nodes[0].id] })).toMatchObject({ woken: 1 });
    expect((await agentOf(box, name)).args).toEqual(["--model", "opus"]);
  });

  test("gets its transcript back after a clean-up, but never in place of a newer one", async ({ box }) => {
    installStandIns(box);
    const { name, id } = await idleAgent(box);
    const transcript = `.claude/projects/${box.home.replace(/[^A-Za-z0-9]/g, "-")}/${id}.jsonl`;
    const subagent = box.write(`home/${transcript.replace(".jsonl", "")}/subagents/one.jsonl`, "{}");
    await box.json("sleep", name);
    rmSync(join(box.home, ".claude/projects"), { recursive: true });
    await box.json("wake", name);
    expect([await box.screen(name), existsSync(subagent)]).toEqual([
      expect.stringContaining("1 earlier turns"),
      true,
    ]);

    await box.json("sleep", name);
    await box.run("sh", [
      "-c",
      'line=$(cat "$0"); printf "%s\\n" "$line" >>"$0"; touch -d 2020-01-01 "$0"',
      transcript,
    ]);
    await box.json("wake", name);
    expect(await box.screen(name)).toContain("2 earlier turns");
    expect(Date.now() - statSync(join(box.home, transcript)).mtimeMs).toBeLessThan(600_000);
    await box.json("kill", name, "--yes");
    expect((await box.run("find", [`${PRIVATE}/transcripts`, "-type", "f"])).stdout).toBe("");
  });

  test("is found where its install has moved to, and does not sleep while it is nowhere", async ({ box }) => {
    installStandIns(box);
    const profile = readFileSync(join(box.home, ".bash_profile"), "utf8");
    const moveTo = (from: string, to: string) => {
      mkdirSync(join(box.root, to));
      renameSync(join(box.root, from, "claude"), join(box.root, to, "claude"));
    };
    const { name, id } = await idleAgent(box);
    moveTo("bin", "v2");
    expect((await box.json("sleep", name)).reason).toContain("your shell finds no other");
    box.write("home/.bash_profile", `${profile}PATH=${box.root}/v2:$PATH\n`);
    await sleepAndWake(box, name);
    expect(await ready(box, name)).toBe(id);

    await box.json("sleep", name);
    moveTo("v2", "v3");
    expect((await box.json("wake", name)).reason).toMatch(
      new RegExp(`no longer where it was.*${id} is kept`),
    );
    box.write("home/.bash_profile", `${profile}PATH=${box.root}/v3:$PATH\n`);
    expect(await box.json("wake", name)).toMatchObject({ ok: true });
  });

  test("does not sleep once its folder is gone, and can be pointed to one that moved afterwards", async ({
    box,
  }) => {
    installStandIns(box);
    mkdirSync(join(box.home, "shop"));
    const { name, id } = await typedAgent(box, "cd shop; codex");
    await box.run("mv", ["shop", "store"]);
    expect((await box.json("sleep", name)).reason).toContain("shop no longer exists");
    await box.run("mv", ["store", "shop"]);
    await box.json("sleep", name);
    await box.run("mv", ["shop", "store"]);
    expect((await box.json("wake", name, "--cwd", "nowhere")).reason).toContain("nowhere does not exist");
    expect(await box.json("wake", name, "--cwd", "store")).toMatchObject({ ok: true });
    expect(await box.screen(name)).toContain(`ready ${id} with 1 earlier turns in ${box.home}/store `);
  });

  test("has all its windows and panes, with their layout, folders, screens and agents", async ({ box }) => {
    installStandIns(box);
    for (const folder of ["a b", "c"]) mkdirSync(join(box.home, folder));
    const { name, id } = await idleAgent(box);
    const tmux = (...args: string[]) => box.tmux("node-terminal", ...args, "-t", `=${name}:`);
    const prompted = () => until(async () => (await box.screen(name)).includes("$"));
    await tmux("split-window", "-h", "-l", "30", "-c", join(box.home, "a b"));
    await prompted();
    await box.type(name, "echo in the side pane");
    await tmux("split-window", "-v", "-l", "5", "-c", join(box.home, "c"));
    await tmux("new-window", "-n", "odd ##{pid};x", "-c", join(box.home, "c"));
    await prompted();
    await box.type(name, "codex");
    const second = await ready(box, name);
    await tell(box, name, ["hello", "done"]);
    await box.tmux(
      "node-terminal",
      "select-window",
      "-t",
      `=${name}:0`,
      ";",
      "select-pane",
      "-t",
      `=${name}:0.1`,
    );
    const format =
      "#{?automatic-rename,,#W} #{window_active} #{pane_active} #{pane_left},#{pane_top} #{pane_width}x#{pane_height} #{pane_current_path}";
    const panes = async () => (await tmux("list-panes", "-s", "-F", format)).stdout;
    const before = await panes();

    for (const _ of [1, 2]) {
      await expect.poll(() => box.json("sleep", name)).toMatchObject({ ok: true });
      expect(await box.json("wake", name)).toMatchObject({ ok: true });
      await expect.poll(panes).toBe(before);
      const screenOf = async (pane: string) =>
        (await box.tmux("node-terminal", "capture-pane", "-pJ", "-S", "-", "-t", `=${name}:${pane}`)).stdout;
      expect(await Promise.all(["0.0", "0.1", "1.0"].map(screenOf))).toEqual(
        [`ready ${id} with 1`, "\nin the side pane", `ready ${second} with 1`].map((text) =>
          expect.stringContaining(text),
        ),
      );
    }
  });

  test("that never comes to its prompt is a failure, and keeps its conversation", {
    timeout: 120_000,
  }, async ({ box }) => {
    installStandIns(box);
    const { name, id } = await idleAgent(box);
    await box.json("sleep", name);
    box.write("bin/claude", "#!/usr/bin/env node\nsetInterval(() => {}, 1000);", 0o755);
    expect((await box.json("wake", name)).reason).toContain("was not at its prompt");
    await box.json("sleep", name, "--force");
    installStandIns(box);
    await box.json("wake", name);
    expect(await ready(box, name)).toBe(id);
  });

  test("that says it is idle before it has drawn anything is not ready yet, whatever the profile printed", async ({
    box,
  }) => {
    installStandIns(box);
    appendFileSync(join(box.home, ".bash_profile"), "echo Welcome\n");
    const { name, id } = await idleAgent(box, "gemini", "--draw-late");
    await sleepAndWake(box, name);
    expect(await box.screen(name)).toContain(`ready ${id}`);
  });

  test("whose files cannot be searched is spared, and keeps no other awake", async ({ box }) => {
    installStandIns(box);
    const [broken, sound] = [await idleAgent(box, "gemini"), await idleAgent(box)];
    box.program(
      "find",
      `case $PWD in */.gemini/*) echo "Input/output error" >&2; exit 1;; esac; exec /usr/bin/find "$@"`,
    );
    expect((await box.json("sleep", broken.name)).reason).toContain("Input/output error");
    await sleepAndWake(box, sound.name);
    rmSync(join(box.root, "bin/find"));
    expect(await box.json("sleep", broken.name)).toMatchObject({ ok: true });
  });

  test("that quits at once is a failure each time, and its node keeps the conversation", async ({ box }) => {
    installStandIns(box);
    const { name, id } = await idleAgent(box);
    await box.json("sleep", name);
    box.write("bin/claude", "#!/usr/bin/env node\n", 0o755);
    for (const _ of [1, 2])
      expect((await box.json("wake", name)).reason).toContain("asleep again, with its conversation");
    installStandIns(box);
    await box.json("wake", name);
    expect(await ready(box, name)).toBe(id);
  });

  test("whose environment cannot be read leaves its node the conversation", {
    timeout: 120_000,
  }, async ({ box }) => {
    installStandIns(box);
    const { name, id } = await idleAgent(box);
    await box.json("sleep", name);
    // A process that is exiting has no environment either.
    const stuck = box.write("stuck/claude", "#!/usr/bin/env node\nsetInterval(() => {}, 1000);", 0o755);
    box.write("wrapper/claude", `#!/bin/sh\nexec env -u HOME ${stuck} "$@"`, 0o755);
    box.write("home/.bash_profile", `PATH=${box.env.PATH}:${box.root}/wrapper`);
    rmSync(`${box.root}/bin/claude`);
    expect((await box.json("wake", name)).reason).toContain("was not at its prompt");
    await box.json("sleep", name, "--force");
    installStandIns(box);
    await box.json("wake", name);
    expect(await ready(box, name)).toBe(id);
  });

  test("that comes up in another conversation is a failure, and its own can still be resumed", async ({
    box,
  }) => {
    installStandIns(box);
    const { name, id } = await idleAgent(box);
    await box.json("sleep", name);
    const source = readFileSync(join(box.root, "bin/claude"), "utf8");
    box.write("bin/claude", source.replace('after("--resume")', "undefined"));
    expect((await box.json("wake", name)).reason).toContain("not in its own");
    const { seen } = await supervise(box);
    await expect.poll(() => seen.ended).toMatchObject([{ id }]);
  });

  test("of the user's own is resumed as the settings say", async ({ box }) => {
    const source = `const id = process.argv.includes("--load") ? process.argv[process.argv.indexOf("--load") + 1] : "chat" + process.pid;
      console.log("chat is " + id + " as " + process.argv.slice(2).join(" ") + "\\nask me>");
      process.stdin.on("data", () => console.log("thinking"));`;
    box.write("bin/goose", `#!/usr/bin/env node\n${source}`, 0o755);
    const goose = {
      name: "goose",
      resume: ["--load", "{id}"],
      conversation: "^chat is (\\w+)",
      ready: "^ask me>$",
      options: ["--model"],
    };
    box.write("profile/settings.json", JSON.stringify({ agents: [goose] }));
    const { name } = await box.json("new", "--", "goose", "--model", "big", "a prompt");
    const [, id] = await until(async () => /chat is (\w+)/.exec(await box.screen(name)));
    await sleepAndWake(box, name);
    expect(await box.screen(name)).toContain(`chat is ${id} as --load ${id} --model big\n`);
    await box.type(name, "go");
    await until(async () => (await box.screen(name)).includes("thinking"));
    expect((await box.json("sleep", name)).reason).toContain("is working");
  });
});

describeWith(["tmux"], "a node that version 0.1.0 put to sleep", () => {
  test("wakes with its flags and variables, which are no longer in the profile in clear", async ({ box }) => {
    installStandIns(box);
    const { name, id } = await idleAgent(box);
    await box.json("sleep", name);
    const flags = ["--mcp-config", '{"args":["--api-key","planted"]}'];
    storeAsReleased(box, id, flags, { AWS_PROFILE: "work" });
    await box.json("status");
    expect((await box.run("grep", ["-rl", "planted", box.profile])).stdout).toBe("");
    expect(await box.json("wake", name)).toMatchObject({
      ok: true,
      warnings: [expect.stringContaining("kept only some")],
    });
    expect(await agentOf(box, name)).toMatchObject({
      args: ["--resume", id, ...flags],
      variables: { AWS_PROFILE: "work" },
    });
  });

  test("with another provider wakes only where the login has that provider too", async ({ box }) => {
    installStandIns(box);
    const { name, id } = await idleAgent(box);
    await box.json("sleep", name);
    storeAsReleased(box, id, [], { ANTHROPIC_BASE_URL: "http://127.0.0.1/other" });
    expect((await box.json("wake", name)).reason).toContain("your login's key must not go there");
    await box.run("sh", ["-c", "echo export ANTHROPIC_BASE_URL=http://127.0.0.1/other >>.bash_profile"]);
    expect(await box.json("wake", name)).toMatchObject({ ok: true });
  });
});

describeWith(["tmux", "sshd"], "a planted secret", () => {
  test.for(["here", "over SSH"])(
    "%s is in no file, log, reply, tmux option or other process's arguments",
    async (where, { box }) => {
      const [inVariable, inArgument] = ["variable", "argument"].map(
        (kind) => `${kind}${Math.random().toString(36).slice(2)}`,
      );
      const far = where === "here" ? null : (await startSshd(box)).far;
      const [host, socket, to] = far ? [far, REMOTE, ["--host", "far"]] : [box, "node-terminal", []];
      installStandIns(host);
      // Its own arguments are on no screen.
      const source = readFileSync(join(host.root, "bin/claude"), "utf8");
      host.write("bin/claude", source.replace("JSON.stringify(args)", '""'));
      const window = await supervise(box);

      const seen = new Set<string>();
      const watching = setInterval(() => {
        for (const pid of [...box.pids(), ...(far?.pids() ?? [])]) {
          try {
            seen.add(readFileSync(`/proc/${pid}/cmdline`, "utf8"));
          } catch {}
        }
      }, 5);
      box.onDispose(() => clearInterval(watching));
      const replies: string[] = [];
      const ask = async (...args: string[]) => {
        const { stdout, stderr } = await box.run(
          process.execPath,
          [MOORAGE, "--json", ...args.slice(0, 1), ...to, ...args.slice(1)],
          {
            env: { SECRET: inVariable },
          },
        );
        replies.push(stdout, stderr);
        return JSON.parse(stdout);
      };
      const flags = [
        "--mcp-config",
        JSON.stringify({ args: ["--api-key", inArgument], header: `Authorization: token ${inArgument}` }),
      ];
      const { name } = await ask("new", "--env", "SECRET", "--", "claude", ...flags);
      await ready(host, name, 1, socket);
      await tell(host, name, ["hello", "done"], socket);
      // In a file, or the search would itself be a process with the secrets in its arguments.
      box.write("secrets", `${inVariable}\n${inArgument}\n`);
      const secrets = join(box.root, "secrets");
      const inFiles = async () => {
        const folders = [box.profile, ...(far ? [join(far.home, ".moorage")] : []), join(host.home, PRIVATE)];
        return (await box.run("grep", ["-rlFf", secrets, secrets, ...folders])).stdout;
      };
      for (const command of ["ls", "sleep", "status", "wake", "ls"]) {
        expect(await ask(command, ...(/sleep|wake/.test(command) ? [name] : []))).toMatchObject({ ok: true });
        expect(await inFiles()).toBe(`${secrets}\n`);
      }
      const { pid } = (await ask("status")).sessions[0].agent;
      expect(readFileSync(`/proc/${pid}/environ`, "utf8")).toContain(`SECRET=${inVariable}\0`);
      expect(readFileSync(`/proc/${pid}/cmdline`, "utf8")).toContain(flags.join("\0"));
      for (const words of [
        ["list-buffers"],
        ["show-environment", "-g"],
        ["show-environment"],
        ["show-options", "-A"],
        ["show-options", "-p"],
        ["list-panes", "-F", "#{pane_start_command}"],
      ])
        replies.push((await host.tmux(socket, ...words)).stdout);
      expect(existsSync(join(box.home, PRIVATE, "key"))).toBe(!far);
      replies.push(JSON.stringify([window.seen, await box.json("log"), await box.json("doctor")]));

      expect(replies.filter((text) => text.includes(inVariable) || text.includes(inArgument))).toEqual([]);
      const isGivenIt = (line: string) =>
        line.includes("/bin/claude\0") || line.includes(`${MOORAGE}\0--json\0new`);
      expect(
        [...seen].filter(
          (line) => line.includes(inVariable) || (line.includes(inArgument) && !isGivenIt(line)),
        ),
      ).toEqual([]);
      expect(statSync(join(host.home, PRIVATE, "key")).mode & 0o777).toBe(0o600);

      // All that is sealed begins so.
      const sealed = async () => (await box.run("grep", ["-rl", "U2FsdGVkX1", box.profile])).stdout;
      expect(await sealed()).not.toBe("");
      await tell(host, name, ["clear", "hello", "done"], socket);
      await ask("status");
      await ask("kill", name, "--yes");
      await expect.poll(sealed).toBe("");
    },
  );

  test("is sealed again by a sleep if its key was lost while it was awake", async ({ box }) => {
    installStandIns(box);
    await box.start("daemon");
    const { name } = await idleAgent(box, "claude", "--model", "opus");
    await untilSealed(box, name);
    rmSync(join(box.home, PRIVATE, "key"));
    expect(await box.json("sleep", name)).toMatchObject({ ok: true });
    expect(await box.json("wake", name)).toMatchObject({ ok: true });
    expect((await agentOf(box, name)).args).toContain("opus");
  });

  test("cannot be opened without its key, and the conversation is kept", async ({ box }) => {
    installStandIns(box);
    const { name, id } = await idleAgent(box, "claude", "--model", "opus");
    await box.json("sleep", name);
    rmSync(join(box.home, PRIVATE, "key"));
    expect((await box.json("wake", name)).reason).toContain("a key that");
    expect(await box.json("wake", name, "--shell")).toMatchObject({ ok: true });
    const { call, node } = await supervise(box);
    const { nodeId } = await call("conversation.resume", { agent: "claude", id });
    expect(await ready(box, (await until(() => node(nodeId))).session.name)).toBe(id);
  });
});
