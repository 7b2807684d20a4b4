import { expect, test } from "vitest";
import { connect } from "../support/client.ts";
import { bracketed, LONG_TEXT, recorder } from "../support/paste.ts";
import { describeWith } from "../support/programs.ts";
import { until } from "../support/sandbox.ts";
import { describeIn, launchElectron, openInChromium } from "../support/windows.ts";
import { Wire } from "../support/wire.ts";
import { newSandbox } from "./app.ts";
import { expectAccessible } from "./axe.ts";
import { button, enter, eventually, keyboardIn, linesOf, nodes, promptIn } from "./screen.ts";

const NOTICE = "Some of your typing may not have arrived";

const pasteInto = (page, text: string) =>
  page.locator(".xterm-helper-textarea").evaluate((field, text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", text);
    field.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
  }, text);

describeIn("chromium", "keys", () => {
  test("that follow a break of the page's connection are not sent until the user has been told", async () => {
    const sandbox = newSandbox();
    const link = new URL((await sandbox.serve()).link);
    const wire = await new Wire(Number(link.port)).listen();
    sandbox.onDispose(() => wire.close());
    link.port = String(wire.port);
    const page = await openInChromium(link.href);
    const terminal = nodes(page);
    const firstLine = async () => (await linesOf(terminal))[0];
    const connected = (is: boolean) => page.locator(`.terminal-host[data-connected=${is}]`).waitFor();
    await promptIn(terminal);
    await keyboardIn(terminal);
    await page.keyboard.type("echo AAA");
    await eventually(firstLine).toBe("$ echo AAA");

    // Typed while it says that it is reconnecting.
    wire.down();
    await connected(false);
    await page.keyboard.type(" BBB");
    wire.up();
    await connected(true);
    await page.keyboard.type(" CCC\n");
    await expectAccessible("gap", page.getByRole("alert").getByText(NOTICE));
    await page.keyboard.press("Control+Enter");
    await page.keyboard.type(" one");
    await eventually(firstLine).toBe("$ echo AAA one");

    // Typed into a connection that is already dead.
    wire.freeze();
    await page.keyboard.type(" BBB");
    wire.cut();
    await page.getByText(NOTICE).waitFor();
    await connected(true);
    await page.keyboard.type(" CCC\n");
    await button(page, "Type again").click();
    await page.keyboard.type(" two\n");
    await eventually(() => linesOf(terminal)).toContain("AAA one two");
  });

  test("of a long paste arrive whole when the user goes to another project at once", async () => {
    const sandbox = newSandbox();
    const { link } = await sandbox.serve();
    const core = await connect(sandbox);
    const typed = recorder(sandbox);
    const { projectId } = await core.newNode({ command: typed.command });
    await core.call("project.create", { name: "other", machine: "local", folder: sandbox.root });
    await core.call("project.update", { projectId, active: true });
    const page = await openInChromium(link);
    await eventually(() => linesOf(nodes(page))).toContain("recording");
    await pasteInto(page, LONG_TEXT);
    await page.keyboard.press("Control+Shift+PageDown");
    await typed.expectWhole(bracketed(LONG_TEXT));
  });
});

describeIn("electron", "keys", () => {
  test("that are typed as its daemon dies are not followed by others until the user has been told", async () => {
    const sandbox = newSandbox();
    const daemon = (await sandbox.start("daemon")).child;
    const { page } = await launchElectron(sandbox);
    const terminal = nodes(page);
    await promptIn(terminal);
    await keyboardIn(terminal);
    await page.keyboard.type("echo AAA");
    await eventually(() => linesOf(terminal)).toContain("$ echo AAA");

    // The app takes over at once, so this is the longest that it is ever without a supervisor.
    daemon.kill("SIGSTOP");
    await page.keyboard.type(" BBB");
    daemon.kill("SIGKILL");
    await page.getByText(NOTICE).waitFor();
    await page.locator(".terminal-host[data-connected=true]").waitFor();
    await keyboardIn(terminal);
    await page.keyboard.type(" CCC\n");
    await page.keyboard.press("Control+Enter");
    await page.keyboard.type(" one\n");
    await eventually(() => linesOf(terminal)).toContain("AAA one");
  });
});

describeWith(["xdotool"], "with real key events", () =>
  describeIn("electron", "the desktop app", () => {
    test("leaves Alt to the terminal, keeps its menu in reach, and finishes a paste as it quits", async () => {
      const sandbox = newSandbox();
      const { electron, page, display } = await launchElectron(sandbox);
      const xdotool = (...words: string[]) => sandbox.run("xdotool", words, { env: display });
      const terminal = nodes(page);
      await promptIn(terminal);
      await keyboardIn(terminal);
      const window = await electron.browserWindow(page);
      const id = await window.evaluate((own) => own.getNativeWindowHandle().readUInt32LE());
      await xdotool("windowfocus", "--sync", String(id));

      await xdotool("key", "alt");
      await xdotool("type", "git diff");
      await eventually(() => linesOf(terminal)).toContain("$ git diff");
      await xdotool("key", "alt+b", "alt+b", "alt+f", "Alt_R", "x", "alt+t");
      await eventually(() => linesOf(terminal)).toContain("$ diff gitx");

      expect(await window.evaluate((own) => own.isMenuBarVisible())).toBe(true);
      const menu = await electron.evaluateHandle(({ Menu }) => {
        const menu = { isOpen: false };
        Menu.getApplicationMenu()
          ?.on("menu-will-show", () => Object.assign(menu, { isOpen: true }))
          .on("menu-will-close", () => Object.assign(menu, { isOpen: false }));
        return menu;
      });
      await xdotool("key", "ctrl+shift+F10");
      await until(() => menu.evaluate(({ isOpen }) => isOpen));
      await xdotool("key", "Escape");
      await until(() => menu.evaluate(({ isOpen }) => !isOpen));

      const typed = recorder(sandbox);
      await xdotool("key", "ctrl+c");
      await enter(terminal, `clear; ${typed.command[2]}`);
      await eventually(() => linesOf(terminal)).toContain("recording");
      await pasteInto(page, LONG_TEXT);
      await electron.close();
      await typed.expectWhole(bracketed(LONG_TEXT));
    });
  }),
);
