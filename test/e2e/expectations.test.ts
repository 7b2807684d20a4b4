import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { VERSION } from "../../src/protocol/version.ts";
import { connect } from "../support/client.ts";
import { until } from "../support/sandbox.ts";
import { describeIn, EDITIONS } from "../support/windows.ts";
import { startApp } from "./app.ts";
import { expectAccessible } from "./axe.ts";
import {
  activeTab,
  button,
  eventually,
  keyboardIn,
  nodes,
  placeOf,
  promptIn,
  runCommand,
  sheet,
} from "./screen.ts";

const tabs = (page: Page) => page.locator(".project-tab-name").allInnerTexts();

function recordNotifications() {
  const raised: string[] = [];
  class Recorded extends EventTarget {
    static permission = "granted";
    constructor(title: string, { body }: { body: string }) {
      super();
      raised.push(`${title} / ${body}`);
      queueMicrotask(() => this.dispatchEvent(new Event("show")));
    }
    close() {}
  }
  Object.assign(window, { raised, Notification: Recorded });
}

for (const edition of EDITIONS) {
  describeIn(edition, "what a desktop app has", () => {
    test("keys for the font, shortcuts that can be changed, the manual and the version", async () => {
      const { page, sandbox, writeClipboard } = await startApp(edition);
      const terminal = nodes(page).first();
      await promptIn(terminal);
      await keyboardIn(terminal);
      const fontSize = () =>
        terminal.locator(".xterm-rows").evaluate((rows) => getComputedStyle(rows).fontSize);
      for (const key of "===-") await page.keyboard.press(`Control+${key}`);
      await eventually(fontSize).toBe("15px");
      await page.keyboard.press("Control+0");
      await eventually(fontSize).toBe("13px");

      await page.keyboard.press("Control+Shift+/");
      const list = sheet(page, "Keyboard shortcuts");
      await button(list, /^Paste: /).click();
      await page.keyboard.press("x");
      await list.getByText("Hold Ctrl, Alt").waitFor();
      await page.keyboard.press("Alt+v");
      await button(list, /^Paste: Alt\+V/).waitFor();
      await button(list, /^About Moorage: Add keys/).click();
      await page.keyboard.press("Control+Shift+T");
      await list.getByText("“New terminal” had these keys").waitFor();
      await expectAccessible("changed shortcuts", button(list, /^New terminal: Add keys/));
      const saved = JSON.parse(readFileSync(join(sandbox.env.MOORAGE_HOME, "settings.json"), "utf8"));
      expect(saved.shortcuts).toEqual({ paste: "Alt+V", about: "Ctrl+Shift+T" });
      await page.keyboard.press("Escape");
      await keyboardIn(terminal);
      await writeClipboard("echo pasted");
      await page.keyboard.press("Alt+v");
      await placeOf(terminal, "$ echo pasted");
      await page.keyboard.press("Control+Shift+T");
      await sheet(page, "About Moorage").getByText(`Version ${VERSION.release}`).waitFor();
      expect(await nodes(page).count()).toBe(1);
      await page.keyboard.press("Escape");

      await runCommand(page, "Manual");
      const manual = sheet(page, "Manual");
      await eventually(() =>
        manual
          .locator("img")
          .first()
          .evaluate((image: HTMLImageElement) => image.naturalWidth),
      ).toBeGreaterThan(0);
      await manual.getByRole("link", { name: "Settings", exact: true }).first().click();
      await manual.getByRole("heading", { name: "Settings", level: 1 }).waitFor();
      await button(manual, "Back").click();
      await manual.getByRole("heading", { name: "Moorage", level: 1 }).waitFor();
    });

    test("tabs that can be moved and muted, and that show what waits in them", async () => {
      const { page, sandbox } = await startApp(edition);
      await promptIn(nodes(page));
      await page.evaluate(recordNotifications);
      const core = await connect(sandbox);
      const names: Record<string, string> = {};
      for (const name of ["shop", "blog"]) {
        const { projectId } = await core.call("project.create", {
          name,
          machine: "local",
          folder: sandbox.root,
        });
        names[name] = (await core.call("node.create", { place: { projectId }, title: `${name} build` })).name;
        await until(async () => (await sandbox.screen(names[name])).includes("$"));
      }
      await button(page, "blog").dragTo(button(page, "Home"));
      await eventually(() => tabs(page)).toEqual(["blog", "Home", "shop"]);
      await runCommand(page, "Move project right");
      await eventually(() => tabs(page)).toEqual(["blog", "shop", "Home"]);

      await button(page, "Actions for blog").click();
      await page.getByRole("menuitem", { name: "Mute" }).click();
      await page.getByRole("img", { name: "Muted" }).waitFor();
      for (const [index, name] of ["blog", "shop"].entries()) {
        await sandbox.type(names[name], String.raw`printf '\033]9;${name} is built\a'`);
        await eventually(() => page.getByRole("img", { name: "1 unread" }).count()).toBe(index + 1);
      }
      await eventually(() => page.evaluate("raised")).toEqual(["shop is built / shop build · shop"]);

      await page.reload();
      await eventually(() => tabs(page)).toEqual(["blog", "shop", "Home"]);
      await button(page, "shop").click();
      await eventually(() => page.getByRole("img", { name: "1 unread" }).count()).toBe(1);
      expect(await activeTab(page)).toBe("shop");
    });
  });
}
