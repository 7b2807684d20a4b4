import { expect, test } from "vitest";
import { describeIn, launchElectron } from "../support/windows.ts";
import { newSandbox } from "./app.ts";
import { enter, eventually, linesOf, nodes, promptIn } from "./screen.ts";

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
});
