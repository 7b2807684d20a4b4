import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { test } from "../support/fixture.ts";
import { describeWith, programs } from "../support/programs.ts";
import { makeRepository } from "../support/repository.ts";
import { MOORAGE, until } from "../support/sandbox.ts";

const AWKWARD = `a b'c"d $(touch pwned) #(touch pwned) #{pid} é世;`;

describeWith(["tmux"], "moorage new", () => {
  test("adds to the project that holds the folder, or makes one", async ({ box }) => {
    for (const folder of ["app/src", "app-two"]) mkdirSync(join(box.root, folder), { recursive: true });
    for (const folder of ["app", "app/src", "app-two"])
      await box.json("new", "--cwd", join(box.root, folder), "--title", folder);
    const { sessions } = await box.json("ls");
    expect(Object.fromEntries(sessions.map(({ title, project }) => [title, project]))).toEqual({
      app: "app",
      "app/src": "app",
      "app-two": "app-two",
    });
  });

  test("gives a repository a project of its own, although one holds the whole home folder", async ({
    box,
  }) => {
    const { folder: shop } = makeRepository(box, { "src/a.txt": "a" });
    const { folder: nested } = makeRepository(box, { "a.txt": "a" }, "shop/vendor");
    mkdirSync(join(box.home, "notes"));
    const folders = [box.home, join(shop, "src"), shop, nested, join(box.home, "notes")];
    for (const folder of folders) await box.json("new", "--cwd", folder);
    const { sessions, projects } = await box.json("status");
    expect(sessions.map(({ project }) => project)).toEqual(["home", "shop", "shop", "shop", "home"]);
    expect(projects.map(({ folder }) => folder)).toEqual([box.home, shop]);
  });

  test("refuses by name a shell that does not exist", async ({ box }) => {
    box.write("profile/settings.json", '{ "terminal": { "shell": "/no/such/zsh" } }');
    expect((await box.json("new")).reason).toContain("The shell /no/such/zsh does not exist");
    expect((await box.json("status")).sessions).toEqual([]);
  });

  test("keeps folders, titles and arguments as text", async ({ box }) => {
    const folder = join(box.home, AWKWARD);
    mkdirSync(folder);
    for (const server of ["new", "running"]) {
      const script = `printf '%s|' "$PWD" "$@" >"$HOME/${server}"`;
      const { name } = await box.json(
        "new",
        "--cwd",
        folder,
        "--title",
        AWKWARD,
        "--",
        "sh",
        "-c",
        script,
        "sh",
        AWKWARD,
        "",
        ";",
        "a\nb\\;",
      );
      const file = join(box.home, server);
      await expect
        .poll(() => existsSync(file) && readFileSync(file, "utf8"))
        .toBe(`${folder}|${AWKWARD}||;|a\nb\\;|`);
      expect((await box.json("ls")).sessions).toContainEqual(
        expect.objectContaining({ name, title: AWKWARD }),
      );
    }
    expect((await box.run("find", [box.root, "-name", "pwned"])).stdout).toBe("");
  });

  test("refuses a missing folder, an empty title and a command past the limit", async ({ box }) => {
    expect((await box.json("new", "--cwd", "/no/such")).reason).toContain("/no/such does not exist");
    expect((await box.json("new", "--title", "  ")).reason).toBe("The title is empty.");
    expect((await box.json("new", "--", "echo", "x".repeat(9000))).reason).toContain(
      "longer than 8000 bytes",
    );
    expect(await box.sessionNames()).toEqual([]);
    expect(await box.json("new", "--", "echo", "x".repeat(7900))).toMatchObject({ ok: true });
  });

  test("gives a pane the user's environment less ours and a UTF-8 locale, and the server only a login's", async ({
    box,
  }) => {
    const env = {
      LANG: "",
      CLAUDECODE: "1",
      npm_config_prefix: "/x",
      ELECTRON_NO_ASAR: "1",
      MOORAGE_RUN: "outer",
      MINE: "kept",
    };
    const name = (await box.run(process.execPath, [MOORAGE, "new"], { env })).stdout.trim();
    const global = (await box.tmux("node-terminal", "show-environment", "-g")).stdout;
    expect(global).toContain(`HOME=${box.home}`);
    expect(global).not.toMatch(/MINE|CLAUDECODE|npm_|ELECTRON|MOORAGE/);
    await box.type(name, "env >variables.new; mv variables.new variables");
    const variables = await until(async () => (await box.run("cat", ["variables"])).stdout);
    expect(variables).toContain("MINE=kept");
    expect(variables).not.toMatch(/CLAUDECODE|npm_|ELECTRON/);

    await box.type(
      name,
      `printf '\\342\\234\\273 h\\303\\251llo %s %s\\n' "$(locale charmap)" "$MOORAGE_RUN"`,
    );
    const run = await box.format(name, "#{@moorage-run}");
    await expect.poll(() => box.screen(name)).toContain(`✻ héllo UTF-8 ${run}`);
    // tmux 3.1 has no name for no key.
    expect(await box.format(name, "#{history_limit} #{status} #{prefix} #{session_windows}")).toMatch(
      /^50000 off (None|Invalid#\w+) 1$/,
    );
  });

  test("refuses a tmux that is too old", async ({ box }) => {
    box.program("tmux", "echo tmux 2.9a");
    expect((await box.json("new")).reason).toBe("tmux 2.9a is too old: Moorage needs tmux 3.1 or later.");
  });
});

describeWith(["tmux", "zsh", "fish", "tcsh"], "a launched command", () => {
  test.for(["bash", "zsh", "fish", "tcsh"])(
    "survives Ctrl+Z, and Ctrl+C leaves %s",
    async (shell, { box }) => {
      box.write("home/.zshrc", "");
      box.env.SHELL = programs[shell]?.path ?? "/bin/bash";
      // One process, since a shell whose child is stopped inside vfork never stops itself.
      const script = `$| = 1; $SIG{CONT} = sub { print "continued\\n" }; print "listening\\n"; select(undef, undef, undef, 0.1) while 1`;
      const { name } = await box.json("new", "--", "perl", "-e", script);
      await until(async () => /^listening/m.test(await box.screen(name)));
      await box.tmux("node-terminal", "send-keys", "-t", `=${name}:`, "C-z");
      await until(async () => /^(\^Z)?continued/m.test(await box.screen(name)));
      await box.tmux("node-terminal", "send-keys", "-t", `=${name}:`, "C-c");
      await expect.poll(() => box.format(name, "#{pane_current_command} #{pane_dead}")).toBe(`${shell} 0`);
    },
  );
});
