import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { LIMITS } from "../../src/protocol/limits.ts";
import { describeIn, EDITIONS } from "../support/windows.ts";
import { startApp } from "./app.ts";
import { boxOf, button, drag, enter, eventually, linesOf, nodes } from "./screen.ts";

/** Drags across the bold text on the screen, from inside its first cell to just past its last. */
async function dragOverBold(page: Page): Promise<void> {
  const bold = page.locator(".xterm-rows .xterm-bold");
  const [first, last] = [await boxOf(bold.first()), await boxOf(bold.last())];
  const from = { x: first.x + 1, y: first.y + first.height / 2 };
  await drag(page, from, { x: last.x + last.width + 2 - from.x, y: 0 });
}

for (const edition of EDITIONS) {
  describeIn(edition, "a terminal", () => {
    test("scrolls through history, and copies exactly what is dragged over at any zoom", async () => {
      const app = await startApp(edition);
      const { page } = app;
      const terminal = nodes(page);
      await enter(terminal, "seq 1 300");
      await eventually(() => linesOf(terminal)).toContain("300");
      await terminal.hover();
      await eventually(async () => {
        await page.mouse.wheel(0, -120);
        return Number((await linesOf(terminal))[1]);
      }).toBeLessThan(240);

      const show = async (text: string) => {
        await enter(terminal, `clear; printf '\\n\\n\\n\\n%40s\\033[1m%s\\033[0m after\\n' before '${text}'`);
        await eventually(async () => (await linesOf(terminal))[4]?.trim()).toBe(`before${text} after`);
      };
      await show("héllo 世界");
      await dragOverBold(page);
      await eventually(app.readClipboard).toBe("héllo 世界");

      await button(page, "Zoom out").click();
      await button(page, "Zoom out").click();
      await button(page, /^69%/).waitFor();
      await show("世界 héllo");
      await dragOverBold(page);
      await eventually(app.readClipboard).toBe("世界 héllo");

      await show("shifted");
      await page.keyboard.down("Shift");
      await dragOverBold(page);
      await page.keyboard.up("Shift");
      await page.keyboard.press("Control+Shift+C");
      await eventually(app.readClipboard).toBe("shifted");
    });

    test("takes one bracketed paste after a reload, Shift+Enter as Enter, and Ctrl+/", async () => {
      const app = await startApp(edition);
      const { page } = app;
      const file = join(app.sandbox.home, "typed");
      const typed = () => (existsSync(file) ? readFileSync(file, "utf8") : null);
      await enter(nodes(page), "printf '\\033[?2004h'; stty raw -echo; cat > ~/typed");
      await eventually(typed).toBe("");

      await page.reload();
      await eventually(async () => (await linesOf(nodes(page))).join("")).toContain("typed");
      await page.locator(".xterm").click();
      await app.writeClipboard("one\ntwo\x1b[201~\nthree");
      await page.keyboard.press("Control+Shift+V");
      const paste = "\x1b[200~one\rtwo[201~\rthree\x1b[201~";
      await eventually(typed).toBe(paste);
      await page.keyboard.press("Shift+Insert");
      await eventually(typed).toBe(paste + paste);

      await app.writeClipboard("x".repeat(LIMITS.inputLength + 1));
      await page.keyboard.press("Control+Shift+V");
      expect(await page.getByRole("alert").innerText()).toContain("Nothing was pasted");
      for (const key of ["Shift+Enter", "Control+/"]) await page.keyboard.press(key);
      await eventually(typed).toBe(`${paste}${paste}\r\x1f`);
    });
  });
}
