import { dirname } from "node:path";
import type { ElectronApplication } from "playwright-core";
import { expect, test } from "vitest";
import { COMMAND_NAMES } from "../../src/protocol/commands.ts";
import { describeIn, launchElectron } from "../support/windows.ts";
import { newSandbox } from "./app.ts";
import {
  activeTab,
  button,
  dropFiles,
  enter,
  eventually,
  keyboardIn,
  linesOf,
  nodes,
  promptIn,
} from "./screen.ts";

const chooseFromMenu = (electron: ElectronApplication, id: string) =>
  electron.evaluate(({ Menu, BrowserWindow }, id) => {
    Menu.getApplicationMenu()?.getMenuItemById(id)?.click(undefined, BrowserWindow.getAllWindows()[0]);
  }, id);

describeIn("electron", "the desktop window", () => {
  test("a second launch brings back the first window and leaves", async () => {
    const { electron, page, launchSecond } = await launchElectron(newSandbox());
    await promptIn(nodes(page));
    const visible = () =>
      electron.evaluate(({ BrowserWindow }) =>
        BrowserWindow.getAllWindows().map((window) => window.isVisible()),
      );
    await electron.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0]?.hide());
    await eventually(visible).toEqual([false]);

    expect(await launchSecond()).toBe(0);
    await eventually(visible).toEqual([true]);
  });

  test("the page may notify, and can bring back its hidden window", async () => {
    const { electron, page } = await launchElectron(newSandbox());
    await promptIn(nodes(page));
    expect(await page.evaluate(() => Notification.permission)).toBe("granted");
    const window = await electron.browserWindow(page);
    await window.evaluate((own) => own.hide());
    await eventually(() => window.evaluate((own) => own.isVisible())).toBe(false);

    await page.evaluate("void window.open('/show-window')");
    await eventually(() => window.evaluate((own) => own.isVisible())).toBe(true);
  });

  test("the page has no Node, stays where it is, and hands web links to the browser", async () => {
    const { electron, page } = await launchElectron(newSandbox());
    await promptIn(nodes(page));
    expect(await page.evaluate("[typeof require, typeof process]")).toEqual(["undefined", "undefined"]);

    const seen = await electron.evaluateHandle(({ shell, BrowserWindow }) => {
      const seen = { opened: [] as string[], refused: [] as boolean[] };
      shell.openExternal = async (address) => void seen.opened.push(address);
      BrowserWindow.getAllWindows()[0]?.webContents.on("will-frame-navigate", (event) =>
        seen.refused.push(event.defaultPrevented),
      );
      return seen;
    });
    await enter(nodes(page), "clear; echo https://docs.example/page");
    await eventually(async () => (await linesOf(nodes(page)))[0]).toBe("https://docs.example/page");
    await page.evaluate(() => void window.open("file:///nowhere"));
    await page.locator(".xterm-screen").hover({ position: { x: 40, y: 8 } });
    await page.getByTitle("click to open https://docs.example/page").waitFor();
    await page.locator(".xterm-screen").click({ position: { x: 40, y: 8 }, modifiers: ["ControlOrMeta"] });
    await eventually(() => seen.evaluate(({ opened }) => opened)).toEqual(["https://docs.example/page"]);

    const address = page.url();
    await page.evaluate(() => location.assign("/elsewhere.html"));
    await eventually(() => seen.evaluate(({ refused }) => refused)).toEqual([true]);
    expect(electron.windows().map((window) => window.url())).toEqual([address]);
  });

  test("the native menu has every command with its keys, runs them and opens a second window on the same terminals", async () => {
    const sandbox = newSandbox();
    sandbox.write("profile/settings.json", '{ "shortcuts": { "tidy": "control + shift + t" } }');
    const { electron, page } = await launchElectron(sandbox);
    await promptIn(nodes(page));
    const keysInMenu = (ids: string[]) =>
      electron.evaluate(
        ({ Menu }, ids) =>
          ids
            .map((id) => Menu.getApplicationMenu()?.getMenuItemById(id))
            .map((item) => (item ? (item.accelerator ?? "none") : "missing")),
        ids,
      );
    await eventually(() => keysInMenu(["tidy", "new-terminal"])).toEqual(["Ctrl+Shift+T", "none"]);
    expect(await keysInMenu(COMMAND_NAMES)).not.toContain("missing");
    await chooseFromMenu(electron, "new-terminal");
    await keyboardIn(nodes(page).nth(1));
    await enter(nodes(page).nth(1), "echo shared-$((1 + 1))");

    const [second] = await Promise.all([
      electron.waitForEvent("window"),
      chooseFromMenu(electron, "new-window"),
    ]);
    await eventually(() => linesOf(nodes(second).nth(1))).toContain("shared-2");
    await Promise.all([electron.waitForEvent("window"), second.keyboard.press("Control+Shift+N")]);
    expect(electron.windows()).toHaveLength(3);
  });

  test("every window comes back with its size and its project, and tmux keeps none of its files open", async () => {
    const sandbox = newSandbox();
    const bounds = { x: 40, y: 60, width: 900, height: 640 };
    const first = await launchElectron(sandbox);
    await promptIn(nodes(first.page));
    await (await first.electron.browserWindow(first.page)).evaluate((own, to) => own.setBounds(to), bounds);
    await eventually(() => first.page.evaluate(() => innerWidth)).toBeLessThanOrEqual(bounds.width);
    const [name = ""] = await sandbox.sessionNames();
    const server = await sandbox.format(name, "#{pid}");
    await sandbox.json("new", "--cwd", dirname(sandbox.write("shop/.git/HEAD", "")).replace("/.git", ""));
    const opened = async () =>
      (
        await Promise.all([
          first.electron.waitForEvent("window"),
          chooseFromMenu(first.electron, "new-window"),
        ])
      )[0];
    const [second, closed] = [await opened(), await opened()];
    await button(second, "shop").click();
    await button(first.page, "Home").click();
    await eventually(() => activeTab(second)).toBe("shop");
    await (await first.electron.browserWindow(closed)).evaluate((own) => own.close());
    await eventually(() => first.electron.windows()).toHaveLength(2);
    await first.electron.close();
    if (process.platform === "linux")
      expect((await sandbox.run("ls", ["-l", `/proc/${server}/fd`])).stdout).not.toMatch(/\.pak|leveldb/);

    const { electron } = await launchElectron(sandbox);
    await eventually(() => electron.windows()).toHaveLength(2);
    const shown = await Promise.all(
      electron
        .windows()
        .map(async (page) => [
          await activeTab(page),
          await (await electron.browserWindow(page)).evaluate((own) => own.getBounds()),
        ]),
    );
    expect(Object.fromEntries(shown)).toEqual({
      Home: bounds,
      shop: expect.not.objectContaining({ x: bounds.x }),
    });
  });

  test("a right click in a terminal offers to paste", async () => {
    const { electron, page, writeClipboard } = await launchElectron(newSandbox());
    await promptIn(nodes(page));
    await writeClipboard("from the menu");
    await electron.evaluate(({ Menu }) => {
      Menu.prototype.popup = function () {
        this.items.find(({ label, enabled }) => label === "Paste" && enabled)?.click();
      };
    });
    await page.locator(".xterm").click({ button: "right" });
    await eventually(() => linesOf(nodes(page))).toContain("$ from the menu");
  });

  test("a dropped file is typed as its quoted path", async () => {
    const sandbox = newSandbox();
    const files = [sandbox.write("it's $(a) file", "first "), sandbox.write("two\nlines", "second\n")];
    const { page } = await launchElectron(sandbox);
    await promptIn(nodes(page));
    await keyboardIn(nodes(page));
    await page.keyboard.type("cat ");

    await dropFiles(page.locator(".xterm"), files);
    await eventually(async () => (await linesOf(nodes(page))).join("")).toContain("lines");
    await page.keyboard.press("Enter");
    await eventually(() => linesOf(nodes(page))).toContain("first second");
  });
});
