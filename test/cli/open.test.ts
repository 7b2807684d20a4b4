import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import { dirname } from "node:path";
import { expect } from "vitest";
import { renderersConfined } from "../support/chromium-sandbox.ts";
import { test } from "../support/fixture.ts";
import { describeWith, programs } from "../support/programs.ts";
import { MOORAGE, ROOT, type Sandbox, until } from "../support/sandbox.ts";
import { mayMakeRoot, NEEDS_ROOT, throwawayRoot } from "../support/throwaway-root.ts";
import { describeIn, startDisplay } from "../support/windows.ts";

function listenTo(child: ChildProcess) {
  const printed = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"]) {
    child[stream].on("data", (text) => {
      printed[stream] += text;
    });
  }
  return { child, printed };
}

const startBare = (box: Sandbox, env = {}) => listenTo(box.spawn(process.execPath, [MOORAGE], env));

const servesBecause = (why: string) => ({
  stdout: expect.stringContaining("ready at http://"),
  stderr: expect.stringContaining(why),
});

describeWith(["tmux"], "a bare moorage with no desktop", () => {
  test.skipIf(process.platform === "darwin")(
    "serves the browser edition without a display, and at the same link the next time if its port is free",
    async ({ box }) => {
      async function serve() {
        const { child, printed } = startBare(box);
        await expect.poll(() => printed).toEqual(servesBecause("no display"));
        return { child, line: printed.stdout };
      }
      const first = await serve();
      first.child.kill();
      await once(first.child, "exit");
      expect((await serve()).line).toBe(first.line);
      expect((await serve()).line).not.toBe(first.line);
    },
  );

  test.skipIf(process.platform === "darwin")("serves it when Electron cannot start", async ({ box }) => {
    box.program("electron", "exit 1");
    const { printed } = startBare(box, { DISPLAY: "unused", ELECTRON_OVERRIDE_DIST_PATH: `${box.root}/bin` });
    await expect.poll(() => printed).toEqual(servesBecause("could not open a window"));
  });
});

describeIn("electron", "a bare moorage", () => {
  test("opens the desktop app, and quits with it", async ({ box }) => {
    const { ELECTRON_OVERRIDE_DIST_PATH } = process.env;
    const { child, printed } = startBare(box, { ...(await startDisplay()), ELECTRON_OVERRIDE_DIST_PATH });
    // Only a window asks for the first terminal.
    await expect.poll(() => box.sessionNames()).toHaveLength(1);
    child.kill("SIGTERM");
    await once(child, "exit");
    expect(printed.stdout).not.toContain("http://");
    expect(await box.sessionNames()).toHaveLength(1);
  });

  test("gives a pane the user's variables, and none of Electron's", async ({ box }) => {
    const { ELECTRON_OVERRIDE_DIST_PATH } = process.env;
    const own = {
      ...(await startDisplay()),
      GDK_BACKEND: "wayland,x11",
      XDG_CURRENT_DESKTOP: "ubuntu:GNOME",
    };
    startBare(box, { ...own, ELECTRON_OVERRIDE_DIST_PATH });
    await expect.poll(() => box.sessionNames()).toHaveLength(1);
    const [name] = await box.sessionNames();
    await box.type(name, "env >variables.new; mv variables.new variables");
    const lines = (await until(async () => (await box.run("cat", ["variables"])).stdout)).trim().split("\n");
    const given = { ...box.env, ...own };
    const setByShellOrSystem =
      /^(PWD|OLDPWD|SHLVL|PS1|_|__CF_USER_TEXT_ENCODING|TMUX|TMUX_PANE|(COLOR)?TERM\w*|MOORAGE_RUN|CLAUDE_CODE_PLUGIN_DIRS|CODEX_EXEC_SERVER_URL|OPENCODE_TUI_CONFIG)=/;
    expect(lines.filter((line) => !setByShellOrSystem.test(line)).sort()).toEqual(
      Object.entries(given)
        .map((pair) => pair.join("="))
        .sort(),
    );
  });
});

describeIn("electron", "a checkout where user namespaces are denied", () => {
  async function checkout(box: Sandbox, electronFolder: string) {
    const root = await throwawayRoot(box, {
      "/checkout": ROOT,
      "/download": dirname(programs.electron.path),
    });
    await root.asRoot("cp", "-R", "/download", electronFolder);
    const env = { ...(await startDisplay()), ELECTRON_OVERRIDE_DIST_PATH: electronFolder };
    return {
      ...root,
      open: () => listenTo(root.spawnAsUser([process.execPath, "/checkout/bin/moorage.js"], env)),
    };
  }

  test("names the cause, and a command after which the sandbox is on", async ({ box, skip }) => {
    skip(!mayMakeRoot, NEEDS_ROOT);
    box.program("sudo", 'exec "$@"');
    const { asRoot, open } = await checkout(box, "/Ada's");
    const first = open();
    await expect.poll(() => first.printed).toEqual(servesBecause("denies it user namespaces"));
    first.child.kill("SIGTERM");
    await once(first.child, "exit");

    const [, command] = /mends it:\n(.*)\n/.exec(first.printed.stderr);
    expect(await asRoot("sh", "-c", command)).toMatchObject({ status: 0 });
    const { printed } = open();
    await expect.poll(() => renderersConfined(box)).toEqual([true]);
    expect(printed.stdout).not.toContain("http://");
  });

  test("points to the .deb where a setuid helper would not mend it", async ({ box, skip }) => {
    skip(!mayMakeRoot, NEEDS_ROOT);
    const { asRoot, open } = await checkout(box, "/my projects");
    for (const mode of ["755", "4755"]) {
      await asRoot("chmod", mode, "/my projects/chrome-sandbox");
      const { child, printed } = open();
      await expect.poll(() => printed).toEqual(servesBecause("a path that has a space"));
      expect(printed.stderr).toContain("npm run dist && sudo apt install");
      child.kill("SIGTERM");
      await once(child, "exit");
    }
  });
});
