import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { describeIn, EDITIONS } from "../support/windows.ts";
import { startApp } from "./app.ts";
import {
  button,
  enter,
  eventually,
  keyboardIn,
  linesOf,
  nodes,
  placeOf,
  recordInput,
  sheet,
} from "./screen.ts";

async function find(page: Page, text: string, outcome: string) {
  await page.keyboard.press("Control+Shift+F");
  await page.getByLabel("Find in terminal").fill(text);
  await eventually(() => page.locator(".find-bar [role=status]").innerText()).toBe(outcome);
}

const marked = (page: Page) => page.locator('.terminal-history span[style*="#ff9632"]').allTextContents();

for (const edition of EDITIONS) {
  describeIn(edition, "a terminal's history", () => {
    test("turns by pages, scrolls to its first line, and goes on into what was printed meanwhile", async () => {
      const { page, sandbox } = await startApp(edition);
      const terminal = nodes(page);
      await enter(terminal, "clear; mkfifo ~/more; seq 4000; cat ~/more");
      const print = (command: string) => sandbox.run("sh", ["-c", `(${command}) > ~/more`]);
      await placeOf(terminal, "4000");
      const top = async () => Number((await linesOf(terminal))[0]);
      const [live, rows] = [await top(), (await linesOf(terminal)).length];

      await page.keyboard.press("Shift+PageUp");
      await eventually(top).toBe(live - rows + 1);
      await page.keyboard.press("Shift+PageDown");
      await button(page, "Latest").waitFor({ state: "detached" });

      await terminal.hover();
      await page.mouse.wheel(0, -100_000);
      await eventually(top).toBe(1);
      await print("seq 4001 4500; echo école; seq 100; echo ÉCOLE; seq 100; echo the-end");
      await page.keyboard.press("Shift+PageDown");
      await eventually(top).toBe(rows);

      await find(page, "école", "1 of 2");
      await eventually(() => marked(page)).toEqual(["ÉCOLE"]);
      await page.keyboard.press("Enter");
      await eventually(() => marked(page)).toEqual(["école"]);
      await page.keyboard.press("Escape");
      await keyboardIn(terminal);
      await placeOf(terminal, "the-end");

      await enter(terminal, "clear; seq 1000; cat ~/more");
      await placeOf(terminal, "1000");
      const before = await top();
      await page.keyboard.press("Shift+PageUp");
      await eventually(top).toBe(before - rows + 1);
      await print("seq 1001 4000");
      await eventually(async () => sandbox.screen((await sandbox.sessionNames())[0])).toContain("4000");
      for (const pages of [0, 1, 2]) {
        await page.keyboard.press("Shift+PageDown");
        await eventually(top).toBe(before + pages * (rows - 1));
      }
      await page.locator(".terminal-history").click();
      await page.keyboard.type("X=40; echo $((X + 2))back\n");
      await placeOf(terminal, "42back");
    });

    test("is found behind a pager, which gets the wheel and the pages itself", async () => {
      const { page, sandbox } = await startApp(edition);
      const terminal = nodes(page);
      await enter(terminal, "echo hidden-$((6 * 7))");
      await placeOf(terminal, "hidden-42");
      const typed = await recordInput(sandbox, terminal, "\\033[?1049h");
      await terminal.hover();
      await page.mouse.wheel(0, -120);
      await eventually(typed).toBe("\x1b[A".repeat(3));
      await page.keyboard.press("Shift+PageUp");
      await eventually(typed).toBe(`${"\x1b[A".repeat(3)}\x1b[5~`);

      await find(page, "hidden-42", "1 of 1");
      await eventually(() => marked(page)).toEqual(["hidden-42"]);
      await page.keyboard.press("Escape");
      await page.keyboard.press("Control+Shift+P");
      await sheet(page, "Command palette").getByRole("combobox").fill("hidden-42");
      await page.getByRole("option", { name: /Search the text/ }).click();
      await page
        .getByRole("option", { name: /hidden-42/ })
        .filter({ hasText: "Terminal" })
        .waitFor();
      const [name] = await sandbox.sessionNames();
      expect(await sandbox.format(name, "#{pane_in_mode}")).toBe("0");
    });
  });
}
